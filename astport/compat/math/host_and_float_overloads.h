// CUDA's additions to <math.h>, where HIP has them for the device only, or for double only.
//
// They join HIP's in the global namespace, so calls stay as they are. Each is a template, which gives
// way to a plain function of the project's own, of the C library or of a later ROCm.
#ifndef ASTPORT_MORE_MATH_H
#define ASTPORT_MORE_MATH_H

#include "special_functions.h"

#ifdef __HIPCC__
#include <cmath>

namespace astport {
namespace on_host {

// The host's forms compute in long double, and round once.
using real = long double;
constexpr real pi = 3.141592653589793238462643383279502884L;
constexpr real root_2 = 1.414213562373095048801688724209698079L;

inline real rsqrt(real x) { return 1 / sqrtl(x); }
inline real rcbrt(real x) { return 1 / cbrtl(x); }

inline real sinpi(real x) {
  const real turn = remainderl(x, 2);  // Exact, and within [-1, 1].
  const real folded = fabsl(turn) > 0.5L ? copysignl(1, turn) - turn : turn;
  return folded == 0 ? copysignl(0, x) : sinl(pi * folded);
}
inline real cospi(real x) { return sinl(pi * (0.5L - fabsl(remainderl(x, 2)))); }

inline real normcdf(real x) { return erfcl(-x / root_2) / 2; }

inline real erfcx(real x) {
  if (!(x > 100)) return x < -100 ? HUGE_VALL : expl(x * x) * erfcl(x);
  real sum = 0, term = 1;  // The asymptotic series.
  for (int k = 1; k < 16; k += 2) {
    sum += term;
    term *= -k / (2 * x * x);
  }
  return sum / (x * sqrtl(pi));
}

// The x >= 0 with erf(x) = y, given y and 1 - y. Newton's method, on whichever of the two is more precise.
inline real inverse_erf(real y, real rest) {
  if (!(rest > 0)) return rest == 0 ? HUGE_VALL : NAN;
  real x = y < 0.5L ? y : sqrtl(-logl(rest));
  for (int step = 0; step < 8; ++step) {
    const real slope = 2 / sqrtl(pi) * expl(-x * x);
    x += (y < 0.5L ? y - erfl(x) : erfcl(x) * logl(erfcl(x) / rest)) / slope;
  }
  return x;
}
inline real erfinv(real y) { return copysignl(inverse_erf(fabsl(y), 1 - fabsl(y)), y); }
inline real erfcinv(real y) { return y > 1 ? -inverse_erf(y - 1, 2 - y) : inverse_erf(1 - y, y); }
inline real normcdfinv(real p) { return 0 - root_2 * erfcinv(2 * p); }

}  // namespace on_host

namespace more_math {

// Takes a float and nothing else, so that an integer still goes to the form for double.
template <class Type>
using if_float = typename std::enable_if<std::is_same<Type, float>::value, float>::type;

#define ASTPORT_FOR_FLOAT(name)            \
  template <class Type>                    \
  ASTPORT_FUNCTION if_float<Type> name(Type x) { \
    return name##f(x);                     \
  }
#define ASTPORT_FOR_HOST(name)             \
  template <class = void>                  \
  __host__ inline double name(double x) {  \
    return on_host::name(x);               \
  }                                        \
  template <class = void>                  \
  __host__ inline float name##f(float x) { \
    return on_host::name(x);               \
  }                                        \
  using ::name##f;                         \
  ASTPORT_FOR_FLOAT(name)

ASTPORT_FOR_HOST(rsqrt)
ASTPORT_FOR_HOST(rcbrt)
ASTPORT_FOR_HOST(sinpi)
ASTPORT_FOR_HOST(cospi)
ASTPORT_FOR_HOST(erfcx)
ASTPORT_FOR_HOST(erfinv)
ASTPORT_FOR_HOST(erfcinv)
ASTPORT_FOR_HOST(normcdf)
ASTPORT_FOR_HOST(normcdfinv)
ASTPORT_FOR_FLOAT(exp10)
ASTPORT_FOR_FLOAT(cyl_bessel_i0)
ASTPORT_FOR_FLOAT(cyl_bessel_i1)
ASTPORT_FOR_FLOAT(j0)
ASTPORT_FOR_FLOAT(j1)
ASTPORT_FOR_FLOAT(y0)
ASTPORT_FOR_FLOAT(y1)
#undef ASTPORT_FOR_HOST
#undef ASTPORT_FOR_FLOAT

template <class Type>
ASTPORT_FUNCTION if_float<Type> jn(int order, Type x) {
  return jnf(order, x);
}
template <class Type>
ASTPORT_FUNCTION if_float<Type> yn(int order, Type x) {
  return ynf(order, x);
}

template <class = void>
__host__ inline void sincospi(double x, double* sine, double* cosine) {
  *sine = on_host::sinpi(x);
  *cosine = on_host::cospi(x);
}
template <class = void>
__host__ inline void sincospif(float x, float* sine, float* cosine) {
  *sine = on_host::sinpi(x);
  *cosine = on_host::cospi(x);
}
using ::sincospif;

template <class = void>
ASTPORT_FUNCTION void sincospi(float x, float* sine, float* cosine) {
  sincospif(x, sine, cosine);
}
template <class = void>
ASTPORT_FUNCTION void sincos(float x, float* sine, float* cosine) {
  ::sincosf(x, sine, cosine);
}

}  // namespace more_math
}  // namespace astport

#define ASTPORT_EXPORT(name)      \
  using astport::more_math::name; \
  using astport::more_math::name##f;
ASTPORT_EXPORT(rsqrt)
ASTPORT_EXPORT(rcbrt)
ASTPORT_EXPORT(sinpi)
ASTPORT_EXPORT(cospi)
ASTPORT_EXPORT(sincospi)
ASTPORT_EXPORT(erfcx)
ASTPORT_EXPORT(erfinv)
ASTPORT_EXPORT(erfcinv)
ASTPORT_EXPORT(normcdf)
ASTPORT_EXPORT(normcdfinv)
#undef ASTPORT_EXPORT
using astport::more_math::cyl_bessel_i0;
using astport::more_math::cyl_bessel_i1;
using astport::more_math::exp10;
using astport::more_math::j0;
using astport::more_math::j1;
using astport::more_math::jn;
using astport::more_math::sincos;
using astport::more_math::y0;
using astport::more_math::y1;
using astport::more_math::yn;

#endif  // __HIPCC__
#endif  // ASTPORT_MORE_MATH_H
