// Conversions to and from __half. HIP's own ignore the rounding mode in their names and do not saturate.
#ifndef ASTPORT_HALF_CONVERT_H
#define ASTPORT_HALF_CONVERT_H

#include "../math/rounded_conversions.h"

#if defined(__HIPCC__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_fp16.h>

namespace astport {

ASTPORT_CONVERSIONS(__half, bits::f16, half)

// What to put in braces for a __half_raw with these bits. Its first member is a number, where clang compiles HIP.
#if defined(__clang__) && defined(__HIP__)
ASTPORT_FUNCTION constexpr _Float16 half_bits(unsigned short x) { return __builtin_bit_cast(_Float16, x); }
#else
constexpr unsigned short half_bits(unsigned short x) { return x; }
#endif

// The members of HIP's __half2_raw are structs, not integers.
struct alignas(4) half2_raw {
  unsigned short x, y;

  half2_raw() = default;
  ASTPORT_FUNCTION constexpr half2_raw(unsigned short low, unsigned short high) : x(low), y(high) {}
  ASTPORT_FUNCTION half2_raw(const __half2& pair) : half2_raw(bits::cast<half2_raw>(pair)) {}
  ASTPORT_FUNCTION operator __half2() const { return bits::cast<__half2>(*this); }
};

}  // namespace astport

#endif
#endif  // ASTPORT_HALF_CONVERT_H
