// The functions of <math.h> whose device versions in HIP give other results than CUDA's.
//
// These join HIP's in the global namespace and win over them on the device, so calls stay as they are.
#ifndef ASTPORT_SPECIAL_FUNCTIONS_H
#define ASTPORT_SPECIAL_FUNCTIONS_H

#include "../language/preferred_overloads.h"
#include "bit_casts.h"

#ifdef __HIPCC__
#include <cmath>

namespace astport {
namespace special {

// Of order `order`, from those of orders 0 and 1. It stops at an overflow, which would turn into a NaN.
template <class Type>
ASTPORT_DEVICE_FUNCTION Type recur_upward(int order, Type x, Type lower, Type upper) {
  if (order == 0) return lower;
  for (int k = 1; k < order && !__builtin_isinf(upper); ++k) {
    const Type next = 2 * Type(k) / x * upper - lower;
    lower = upper;
    upper = next;
  }
  return upper;
}

// HIP only recurs upward, which loses every digit once the order passes |x|. From there on this multiplies
// by the ratios J(k) / J(k - 1), which a recurrence from well above the order gives.
template <class Type>
__device__ Type bessel_j(int order, Type x, Type j0, Type j1) {
  if (order < 0) return Type(NAN);
  if (order < 2 || !(__builtin_fabs(x) < order)) return recur_upward(order, x, j0, j1);
  const int stable = int(__builtin_fabs(x));
  Type result = recur_upward(stable, x, j0, j1), ratio = 0;
  for (unsigned k = order + 12u + 4 * unsigned(__builtin_sqrtf(order)); k > unsigned(stable); --k) {
    ratio = x / (2 * Type(k) - x * ratio);
    if (k <= unsigned(order)) result *= ratio;
  }
  return result;
}

template <class Type>
__device__ Type bessel_y(int order, Type x, Type y0, Type y1) {
  return order < 0 ? Type(NAN) : recur_upward(order, x, y0, y1);
}

// The length of a vector, or its reciprocal. Scaling by a power of two keeps the squares in range.
template <class Type>
__device__ Type length(int count, const Type* values, bool is_inverted) {
  Type largest = 0, sum = 0;
  for (int i = 0; i < count; ++i) largest = ::fmax(largest, ::fabs(values[i]));
  if (__builtin_isinf(largest)) return is_inverted ? 0 : largest;
  int exponent;
  ::frexp(largest, &exponent);
  for (int i = 0; i < count; ++i) {
    const Type scaled = ::ldexp(values[i], -exponent);
    sum += scaled * scaled;
  }
  return is_inverted ? ::ldexp(1 / ::sqrt(sum), -exponent) : ::ldexp(::sqrt(sum), exponent);
}

// `result`, or if that is a zero, the zero with the sign of `sign`.
template <class Type>
ASTPORT_DEVICE_FUNCTION Type zero_as(bits::as_given<Type> sign, Type result) {
  return result == 0 ? ::copysign(result, sign) : result;
}

// HIP's functions are called here, where the overloads below are not yet seen.
#define ASTPORT_MENDED(Type, f)                                                                              \
  ASTPORT_DEVICE_FUNCTION Type j1_of(Type x) { return zero_as(x, ::j1##f(x)); }                              \
  ASTPORT_DEVICE_FUNCTION Type jn_of(int n, Type x) { return bessel_j(n, x, ::j0##f(x), j1_of(x)); }         \
  ASTPORT_DEVICE_FUNCTION Type yn_of(int n, Type x) { return bessel_y(n, x, ::y0##f(x), ::y1##f(x)); }       \
  ASTPORT_DEVICE_FUNCTION Type norm_of(int count, const Type* values) { return length(count, values, false); } \
  ASTPORT_DEVICE_FUNCTION Type rnorm_of(int count, const Type* values) { return length(count, values, true); } \
  ASTPORT_DEVICE_FUNCTION int ilogb_of(Type x) { return x != x ? -__INT_MAX__ - 1 : ::ilogb##f(x); }         \
  ASTPORT_DEVICE_FUNCTION Type cyl_bessel_i1_of(Type x) {                                                    \
    return ::copysign(::cyl_bessel_i1##f(::fabs(x)), x);                                                     \
  }                                                                                                          \
  ASTPORT_DEVICE_FUNCTION Type expm1_of(Type x) { return ::copysign(::expm1##f(x), x); }                     \
  ASTPORT_DEVICE_FUNCTION Type log1p_of(Type x) { return ::copysign(::log1p##f(x), x); }                     \
  ASTPORT_DEVICE_FUNCTION Type sinpi_of(Type x) { return zero_as(x, ::sinpi##f(x)); }                        \
  ASTPORT_DEVICE_FUNCTION Type cospi_of(Type x) { return zero_as(0, ::cospi##f(x)); }                        \
  ASTPORT_DEVICE_FUNCTION Type normcdfinv_of(Type x) { return zero_as(0, ::normcdfinv##f(x)); }              \
  ASTPORT_DEVICE_FUNCTION void sincospi_of(Type x, Type* sine, Type* cosine) {                               \
    Type y, z;                                                                                               \
    ::sincospi##f(x, &y, &z);                                                                                \
    *sine = zero_as(x, y);                                                                                   \
    *cosine = zero_as(0, z);                                                                                 \
  }
ASTPORT_MENDED(float, f)
ASTPORT_MENDED(double, )
#undef ASTPORT_MENDED

#if HIP_VERSION < 70200000
// Older releases cut a large negative exponent to an int, and their tgammaf is rough below 0.
template <class Type>
ASTPORT_DEVICE_FUNCTION Type scalbln_of(Type x, long exponent) {
  return ::scalbn(x, bits::clamp<int>(exponent));
}
ASTPORT_DEVICE_FUNCTION float tgamma_of(float x) { return x < 0 ? float(::tgamma(double(x))) : ::tgammaf(x); }
#endif

}  // namespace special
}  // namespace astport

#define ASTPORT_PREFER(Result, name, stem, parameters, ...)          \
  ASTPORT_DEVICE_FUNCTION Result ASTPORT_PREFERRED name parameters { \
    return astport::special::stem##_of(__VA_ARGS__);                 \
  }
#define ASTPORT_PREFER_ALL(Type, f)                                                        \
  ASTPORT_PREFER(Type, jn##f, jn, (int n, Type x), n, x)                                   \
  ASTPORT_PREFER(Type, yn##f, yn, (int n, Type x), n, x)                                   \
  ASTPORT_PREFER(Type, norm##f, norm, (int count, const Type* values), count, values)      \
  ASTPORT_PREFER(Type, rnorm##f, rnorm, (int count, const Type* values), count, values)    \
  ASTPORT_PREFER(int, ilogb##f, ilogb, (Type x), x)                                        \
  ASTPORT_PREFER(Type, cyl_bessel_i1##f, cyl_bessel_i1, (Type x), x)                       \
  ASTPORT_PREFER(Type, expm1##f, expm1, (Type x), x)                                       \
  ASTPORT_PREFER(Type, log1p##f, log1p, (Type x), x)                                       \
  ASTPORT_PREFER(Type, j1##f, j1, (Type x), x)                                             \
  ASTPORT_PREFER(Type, sinpi##f, sinpi, (Type x), x)                                       \
  ASTPORT_PREFER(Type, cospi##f, cospi, (Type x), x)                                       \
  ASTPORT_PREFER(Type, normcdfinv##f, normcdfinv, (Type x), x)                             \
  ASTPORT_PREFER(void, sincospi##f, sincospi, (Type x, Type* sine, Type* cosine), x, sine, cosine)
ASTPORT_PREFER_ALL(float, f)
ASTPORT_PREFER_ALL(double, )
// HIP overloads these three for float, and the standard library has all three.
ASTPORT_PREFER(int, ilogb, ilogb, (float x), x)
ASTPORT_PREFER(float, expm1, expm1, (float x), x)
ASTPORT_PREFER(float, log1p, log1p, (float x), x)
#if HIP_VERSION < 70200000
ASTPORT_PREFER(double, scalbln, scalbln, (double x, long exponent), x, exponent)
ASTPORT_PREFER(float, scalbln, scalbln, (float x, long exponent), x, exponent)
ASTPORT_PREFER(float, scalblnf, scalbln, (float x, long exponent), x, exponent)
ASTPORT_PREFER(float, tgamma, tgamma, (float x), x)
ASTPORT_PREFER(float, tgammaf, tgamma, (float x), x)
#endif
#undef ASTPORT_PREFER_ALL
#undef ASTPORT_PREFER

namespace std {
using ::expm1;
using ::expm1f;
using ::ilogb;
using ::ilogbf;
using ::log1p;
using ::log1pf;
using ::scalbln;
using ::scalblnf;
using ::tgamma;
using ::tgammaf;
}  // namespace std

#endif  // __HIPCC__
#endif  // ASTPORT_SPECIAL_FUNCTIONS_H
