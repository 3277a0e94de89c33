// The operand of a conversion whose types differ between instantiations or expansions.
//
// Where HIP lacks a conversion from or to half or bfloat16, or has it with other results, this converts as
// CUDA does. Any other operand is passed on as it is.
#ifndef ASTPORT_CAST_OPERAND_H
#define ASTPORT_CAST_OPERAND_H

#include <type_traits>

#include "conversions.h"

// Its header is left to the project, since its overloads would make a call such as hsqrt(2.0f) ambiguous.
struct __hip_bfloat16;

namespace astport {
namespace casts {

template <class Type>
using bare = typename std::decay<Type>::type;

struct unchanged {
  template <class Value>
  static ASTPORT_FUNCTION constexpr Value&& of(Value&& value) {
    return static_cast<Value&&>(value);
  }
};

// To is a reference for an assignment. Both types keep their qualifiers.
template <class To, class From, class = void>
struct operand : unchanged {};

template <class From, class = void>
struct clamped : unchanged {};

#if defined(__HIPCC__) || defined(__HIP_PLATFORM_AMD__)
template <class Type>
constexpr bool is_half = std::is_same<bare<Type>, __half>::value;
template <class Type>
constexpr bool is_bfloat16 = std::is_same<bare<Type>, __hip_bfloat16>::value;
template <class Type>
constexpr bool is_integer = std::is_integral<bare<Type>>::value && !std::is_same<bare<Type>, bool>::value;
template <class Type>
constexpr bool is_volatile = std::is_volatile<typename std::remove_reference<Type>::type>::value;

template <class To, class From>
ASTPORT_FUNCTION To to_integer(From value) {
  return bits::convert<To>(bits::cast<bits::either<is_half<From>, bits::f16, bits::bf16>>(value), rz);
}

#define ASTPORT_OPERAND(applies, Result, result)                      \
  template <class To, class From>                                     \
  struct operand<To, From, typename std::enable_if<applies>::type> {  \
    static ASTPORT_FUNCTION Result of(const From& value) { return result; } \
  };
ASTPORT_OPERAND(is_bfloat16<To> && is_half<From>, float, __half2float(value))
ASTPORT_OPERAND(is_half<To> && is_bfloat16<From>, float, __bfloat162float(value))
ASTPORT_OPERAND(is_integer<To> && (is_half<From> || is_bfloat16<From>), bare<To>, to_integer<bare<To>>(value))
ASTPORT_OPERAND(is_bfloat16<To> && (is_integer<From> || (std::is_same<bare<From>, double>::value)), bare<To>,
                bits::cast<bare<To>>(bits::convert<bits::bf16>(value)))
ASTPORT_OPERAND(is_half<To> && (std::is_same<bare<From>, double>::value), __half, double2half(value))
// HIP assigns an integer to a half on the device only, and a temporary __half_raw on the host only.
ASTPORT_OPERAND(is_half<To> && std::is_integral<bare<From>>::value, __half, __float2half(float(value)))
#undef ASTPORT_OPERAND

template <class To, class From>
struct operand<To, From,
               typename std::enable_if<is_half<To> && is_half<From> && (is_volatile<To> || is_volatile<From>)>::type> {
  static ASTPORT_FUNCTION const __half_raw of(const From& value) { return value.operator __half_raw(); }
};

// A half or a bfloat16 in all but its conversions to integers.
template <class Narrow>
struct clamping_value : Narrow {
  ASTPORT_FUNCTION clamping_value(Narrow value) : Narrow(value) {}
  static ASTPORT_FUNCTION const clamping_value of(Narrow value) { return value; }

  ASTPORT_FUNCTION operator float() const { return static_cast<const Narrow&>(*this); }
#define ASTPORT_CLAMPING(Type) \
  ASTPORT_FUNCTION operator Type() const { return to_integer<Type, Narrow>(*this); }
#define ASTPORT_CLAMPING_BOTH(Type) ASTPORT_CLAMPING(signed Type) ASTPORT_CLAMPING(unsigned Type)
  ASTPORT_CLAMPING(char)
  ASTPORT_CLAMPING_BOTH(char)
  ASTPORT_CLAMPING_BOTH(short)
  ASTPORT_CLAMPING_BOTH(int)
  ASTPORT_CLAMPING_BOTH(long)
  ASTPORT_CLAMPING_BOTH(long long)
#undef ASTPORT_CLAMPING_BOTH
#undef ASTPORT_CLAMPING
};

template <class From>
struct clamped<From, typename std::enable_if<is_half<From> || is_bfloat16<From>>::type> : clamping_value<From> {};
#endif

}  // namespace casts

template <class To, class From>
ASTPORT_FUNCTION constexpr decltype(auto) cast_operand(From&& value) {
  return casts::operand<To, typename std::remove_reference<From>::type>::of(static_cast<From&&>(value));
}

// For a conversion to an integer type that the text does not name.
template <class From>
ASTPORT_FUNCTION constexpr decltype(auto) clamping(From&& value) {
  return casts::clamped<casts::bare<From>>::of(static_cast<From&&>(value));
}

}  // namespace astport

#endif  // ASTPORT_CAST_OPERAND_H
