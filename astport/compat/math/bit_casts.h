// What the headers of intrinsics share: integer names, bit casts and clamping.
#ifndef ASTPORT_BITS_H
#define ASTPORT_BITS_H

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define ASTPORT_FUNCTION __host__ __device__ inline __attribute__((always_inline))
#define ASTPORT_DEVICE_FUNCTION __device__ inline __attribute__((always_inline))
#else
#define ASTPORT_FUNCTION inline
#endif

// Opens a body whose operations round one by one: none is fused with another, or reordered.
#ifdef __clang__
#define ASTPORT_EXACT_FP _Pragma("clang fp contract(off) reassociate(off)")
#else
#define ASTPORT_EXACT_FP
#endif

namespace astport {
namespace bits {

using s8 = signed char;
using u8 = unsigned char;
using s16 = short;
using u16 = unsigned short;
using s32 = int;
using u32 = unsigned;
using s64 = long long;
using u64 = unsigned long long;

template <bool Condition, class Yes, class No>
using either = typename std::conditional<Condition, Yes, No>::type;

// Type, as the type of a parameter that takes no part in deduction.
template <class Type>
using as_given = either<true, Type, void>;

// The unsigned integer with the size of Type.
template <class Type>
using word = either<sizeof(Type) == 1, u8, either<sizeof(Type) == 2, u16, either<sizeof(Type) == 4, u32, u64>>>;

template <class Type>
constexpr unsigned width = 8 * sizeof(Type);

template <class To, class From>
ASTPORT_FUNCTION To cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "a bit cast keeps the size");
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

template <class Type>
ASTPORT_FUNCTION word<Type> of(const Type& value) {
  return cast<word<Type>>(value);
}

template <class Type>
ASTPORT_FUNCTION Type least(Type a, Type b) {
  return b < a ? b : a;
}

template <class Type>
ASTPORT_FUNCTION Type most(Type a, Type b) {
  return a < b ? b : a;
}

// The value of the integer type To that is nearest to the integer x.
template <class To, class From>
ASTPORT_FUNCTION To clamp(From x) {
  constexpr To lowest = std::numeric_limits<To>::lowest(), highest = std::numeric_limits<To>::max();
  if (x < From(0)) return s64(x) < s64(lowest) ? lowest : To(x);
  return u64(x) > u64(highest) ? highest : To(x);
}

}  // namespace bits
}  // namespace astport

#endif  // ASTPORT_BITS_H
