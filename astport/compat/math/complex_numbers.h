/* The functions of cuComplex.h for which HIP's give other results. They are valid in C too.
 *
 * HIP squares the parts as they are, so its magnitudes and quotients overflow and underflow early.
 * Its multiply-add takes the imaginary terms in another order. */
#ifndef ASTPORT_COMPLEX_NUMBERS_H
#define ASTPORT_COMPLEX_NUMBERS_H

#include <hip/hip_complex.h>

#define ASTPORT_COMPLEX_FUNCTION __host__ __device__ static inline __attribute__((unused))

#define ASTPORT_COMPLEX(Complex, Real, f)                                                       \
  ASTPORT_COMPLEX_FUNCTION Real astport_cuCabs##f(Complex z) {                                  \
    const Real x = __builtin_fabs##f(z.x), y = __builtin_fabs##f(z.y);                          \
    const Real longer = x > y ? x : y, slope = (x > y ? y : x) / longer;                        \
    /* Only zeros, infinities and NaNs leave no slope. */                                       \
    return slope != slope ? x + y : longer * __builtin_sqrt##f(1 + slope * slope);              \
  }                                                                                             \
  ASTPORT_COMPLEX_FUNCTION Complex astport_cuCdiv##f(Complex p, Complex q) {                    \
    const Real scale = 1 / (__builtin_fabs##f(q.x) + __builtin_fabs##f(q.y));                   \
    const Complex top = make_##Complex(p.x * scale, p.y * scale);                               \
    const Complex bottom = make_##Complex(q.x * scale, q.y * scale);                            \
    const Complex product = hipCmul##f(top, hipConj##f(bottom));                                \
    const Real inverse = 1 / hipCsqabs##f(bottom);                                              \
    return make_##Complex(product.x * inverse, product.y * inverse);                            \
  }                                                                                             \
  ASTPORT_COMPLEX_FUNCTION Complex astport_cuCfma##f(Complex p, Complex q, Complex r) {         \
    return hipCfma##f(q, p, r);                                                                 \
  }
ASTPORT_COMPLEX(hipFloatComplex, float, f)
ASTPORT_COMPLEX(hipDoubleComplex, double, )
#undef ASTPORT_COMPLEX

/* For a template whose call went to a project's own overload for float. The finding OWN_OVERLOAD names it. */
#ifdef __cplusplus
extern "C++" {
ASTPORT_COMPLEX_FUNCTION float astport_cuCabs(hipFloatComplex z) { return astport_cuCabsf(z); }
ASTPORT_COMPLEX_FUNCTION hipFloatComplex astport_cuCdiv(hipFloatComplex p, hipFloatComplex q) {
  return astport_cuCdivf(p, q);
}
ASTPORT_COMPLEX_FUNCTION hipFloatComplex astport_cuCfma(hipFloatComplex p, hipFloatComplex q, hipFloatComplex r) {
  return astport_cuCfmaf(p, q, r);
}
}
#endif
#undef ASTPORT_COMPLEX_FUNCTION

#endif /* ASTPORT_COMPLEX_NUMBERS_H */
