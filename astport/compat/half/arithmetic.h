// Arithmetic and comparisons on half, bfloat16 and their pairs, where HIP's are missing or give other
// results.
//
// HIP's "not equal" holds for a NaN, some of its comparisons of pairs read the wrong element, its
// saturation lets a NaN through, and its minima and maxima take no notice of the sign of zero.
#ifndef ASTPORT_HALF_MATH_H
#define ASTPORT_HALF_MATH_H

#include "bfloat16_fma.h"

#ifdef __HIPCC__
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

namespace astport {
namespace halves {

using namespace bits;

ASTPORT_FUNCTION f16 unwrap(__half x) { return cast<f16>(x); }
ASTPORT_FUNCTION bf16 unwrap(__hip_bfloat16 x) { return cast<bf16>(x); }
ASTPORT_FUNCTION __half wrap(f16 x) { return cast<__half>(x); }
ASTPORT_FUNCTION __hip_bfloat16 wrap(bf16 x) { return cast<__hip_bfloat16>(x); }

template <class Type>
ASTPORT_FUNCTION float value(Type x) {
  return widen(unwrap(x));
}

template <class Type>
ASTPORT_FUNCTION Type nearest(float x) {
  return wrap(convert<decltype(unwrap(Type()))>(x));
}

template <class Type>
ASTPORT_FUNCTION Type saturated(Type x) {
  return wrap(saturate(unwrap(x)));
}

template <class Type>
ASTPORT_FUNCTION Type pick(Type a, Type b, bool larger, bool nan_wins) {
  return wrap(extreme(unwrap(a), unwrap(b), larger, nan_wins));
}

}  // namespace halves

// Each defines a function of one element and, from it, the function of a pair.
#define ASTPORT_UNARY(Type, T2, name, name2, result) \
  ASTPORT_DEVICE_FUNCTION Type name(Type a) {     \
    using namespace halves;                       \
    return result;                                \
  }                                               \
  ASTPORT_DEVICE_FUNCTION T2 name2(T2 a) { return T2(name(a.x), name(a.y)); }
#define ASTPORT_BINARY(Type, T2, name, name2, result) \
  ASTPORT_FUNCTION Type name(Type a, Type b) {     \
    ASTPORT_EXACT_FP                               \
    using namespace halves;                        \
    return result;                                 \
  }                                                \
  ASTPORT_FUNCTION T2 name2(T2 a, T2 b) { return T2(name(a.x, b.x), name(a.y, b.y)); }
#define ASTPORT_TERNARY(Type, T2, name, name2, result) \
  ASTPORT_DEVICE_FUNCTION Type name(Type a, Type b, Type c) { \
    using namespace halves;                         \
    return result;                                  \
  }                                                 \
  ASTPORT_DEVICE_FUNCTION T2 name2(T2 a, T2 b, T2 c) { return T2(name(a.x, b.x, c.x), name(a.y, b.y, c.y)); }

// Defines the four forms of a comparison. For `lt` they are hlt, hlt2, hlt2_mask and hblt2.
#define ASTPORT_COMPARISON(Type, T2, name, test)                                             \
  ASTPORT_FUNCTION bool h##name(Type a, Type b) {                                            \
    const float x = halves::value(a), y = halves::value(b);                                  \
    return test;                                                                             \
  }                                                                                          \
  ASTPORT_FUNCTION T2 h##name##2(T2 a, T2 b) {                                               \
    return T2(halves::nearest<Type>(h##name(a.x, b.x)), halves::nearest<Type>(h##name(a.y, b.y))); \
  }                                                                                          \
  ASTPORT_FUNCTION unsigned h##name##2_mask(T2 a, T2 b) {                                    \
    return (h##name(a.x, b.x) ? 0xffffu : 0) | (h##name(a.y, b.y) ? 0xffff0000u : 0);        \
  }                                                                                          \
  ASTPORT_FUNCTION bool hb##name##2(T2 a, T2 b) { return h##name(a.x, b.x) && h##name(a.y, b.y); }

// A float holds a sum or a product of these formats closely enough for the second rounding to be right.
#define ASTPORT_FORMAT(Type, T2)                                                                         \
  ASTPORT_BINARY(Type, T2, hadd_rn, hadd2_rn, nearest<Type>(value(a) + value(b)))                        \
  ASTPORT_BINARY(Type, T2, hsub_rn, hsub2_rn, nearest<Type>(value(a) - value(b)))                        \
  ASTPORT_BINARY(Type, T2, hmul_rn, hmul2_rn, nearest<Type>(value(a) * value(b)))                        \
  ASTPORT_BINARY(Type, T2, hadd_sat, hadd2_sat, saturated(hadd_rn(a, b)))                                \
  ASTPORT_BINARY(Type, T2, hsub_sat, hsub2_sat, saturated(hsub_rn(a, b)))                                \
  ASTPORT_BINARY(Type, T2, hmul_sat, hmul2_sat, saturated(hmul_rn(a, b)))                                \
  ASTPORT_BINARY(Type, T2, hmax, hmax2, pick(a, b, true, false))                                         \
  ASTPORT_BINARY(Type, T2, hmin, hmin2, pick(a, b, false, false))                                        \
  ASTPORT_BINARY(Type, T2, hmax_nan, hmax2_nan, pick(a, b, true, true))                                  \
  ASTPORT_BINARY(Type, T2, hmin_nan, hmin2_nan, pick(a, b, false, true))                                 \
  ASTPORT_TERNARY(Type, T2, hfma_sat, hfma2_sat, saturated(__hfma(a, b, c)))                             \
  ASTPORT_TERNARY(Type, T2, hfma_relu, hfma2_relu, hmax_nan(__hfma(a, b, c), nearest<Type>(0)))          \
  ASTPORT_UNARY(Type, T2, htanh, h2tanh, nearest<Type>(::tanhf(value(a))))                               \
  ASTPORT_UNARY(Type, T2, htanh_approx, h2tanh_approx, htanh(a))                                         \
  ASTPORT_COMPARISON(Type, T2, eq, x == y)                                                               \
  ASTPORT_COMPARISON(Type, T2, ne, x < y || y < x)                                                          \
  ASTPORT_COMPARISON(Type, T2, lt, x < y)                                                                \
  ASTPORT_COMPARISON(Type, T2, le, x <= y)                                                               \
  ASTPORT_COMPARISON(Type, T2, gt, x > y)                                                                \
  ASTPORT_COMPARISON(Type, T2, ge, x >= y)                                                               \
  ASTPORT_COMPARISON(Type, T2, equ, !(x < y || x > y))                                                   \
  ASTPORT_COMPARISON(Type, T2, neu, x != y)                                                              \
  ASTPORT_COMPARISON(Type, T2, ltu, !(x >= y))                                                           \
  ASTPORT_COMPARISON(Type, T2, leu, !(x > y))                                                            \
  ASTPORT_COMPARISON(Type, T2, gtu, !(x <= y))                                                           \
  ASTPORT_COMPARISON(Type, T2, geu, !(x < y))                                                            \
  ASTPORT_FUNCTION T2 hisnan2(T2 a) { return hneu2(a, a); }                                              \
  ASTPORT_FUNCTION int hisinf(Type a) { return __builtin_isinf_sign(halves::value(a)); }                 \
  /* a * b + c, where each pair is a complex number. */                                                  \
  ASTPORT_DEVICE_FUNCTION T2 hcmadd(T2 a, T2 b, T2 c) {                                                  \
    return T2(__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))); \
  }

ASTPORT_FORMAT(__half, __half2)
ASTPORT_FORMAT(__hip_bfloat16, __hip_bfloat162)

#undef ASTPORT_FORMAT
#undef ASTPORT_COMPARISON
#undef ASTPORT_TERNARY
#undef ASTPORT_BINARY
#undef ASTPORT_UNARY

}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_HALF_MATH_H
