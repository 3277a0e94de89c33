// Arithmetic with a stated rounding: __fadd_rd, __dmul_rn and their kin.
//
// HIP lacks the directed forms, and lets the compiler fuse its _rn forms, which CUDA never does.
// Each function here rounds to nearest, finds the sign of the error exactly, and steps if it must.
#ifndef ASTPORT_ROUNDED_H
#define ASTPORT_ROUNDED_H

#include "rounded_conversions.h"

#ifdef __HIPCC__

namespace astport {
namespace rounded {

using namespace bits;

template <class Type>
ASTPORT_FUNCTION int sign(Type x) {
  return (x > 0) - (x < 0);
}

template <class... Type>
ASTPORT_FUNCTION bool all_finite(Type... values) {
  const bool each[] = {bool(__builtin_isfinite(values))...};
  for (bool one : each)
    if (!one) return false;
  return true;
}

ASTPORT_FUNCTION float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
ASTPORT_FUNCTION double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }

// The flags that stand for --use_fast_math make `/` and __builtin_sqrtf rough on a float. These stay exact.
// The compiler turns this quotient back into an exact one of floats.
template <class Type>
ASTPORT_FUNCTION Type quotient_of(Type a, Type b) {
  return Type(double(a) / double(b));
}
extern "C" __host__ __device__ float astport_exact_root(float) __asm("llvm.sqrt.f32");
ASTPORT_FUNCTION float root(float x) { return astport_exact_root(x); }
ASTPORT_FUNCTION double root(double x) { return __builtin_sqrt(x); }

// What the rounded `sum` of a and b has lost.
template <class Type>
ASTPORT_FUNCTION Type lost(Type a, Type b, Type sum) {
  ASTPORT_EXACT_FP
  return __builtin_fabs(a) < __builtin_fabs(b) ? a - (sum - b) : b - (sum - a);
}

// a * b + c for values of bfloat16, whose product a float holds, rounded to odd for a second rounding.
ASTPORT_FUNCTION float fused_to_odd(float a, float b, float c) {
  ASTPORT_EXACT_FP
  const float sum = fused(a, b, c), product = sum - c;
  const float error = fused(a, b, -product) + (c - (sum - product));  // A NaN if anything is infinite.
  const u32 toward_zero = of(sum) - ((of(sum) ^ of(error)) >> 31);
  return __builtin_islessgreater(error, 0.0f) ? cast<float>(toward_zero | 1) : sum;
}

// The sign of the exact sum. The terms are rewritten so that none overlaps the next; the last one decides.
template <int Count>
ASTPORT_FUNCTION int sign_of_sum(double (&terms)[Count]) {
  ASTPORT_EXACT_FP
  for (int next = 1; next < Count; ++next)
    for (int i = 0; i < next; ++i) {
      const double sum = terms[i] + terms[next];
      terms[i] = lost(terms[i], terms[next], sum);
      terms[next] = sum;
    }
  int result = 0;
  for (double term : terms) result = term != 0 ? sign(term) : result;
  return result;
}

// The sign of a * b + c - near, exactly. All are finite, and `near` is 0 or within rounding of a * b + c.
ASTPORT_FUNCTION int excess(float a, float b, float c, float near) {
  double terms[] = {double(a) * b, c, -near};
  return sign_of_sum(terms);
}

ASTPORT_FUNCTION int excess(double a, double b, double c, double near) {
  ASTPORT_EXACT_FP
  if (c == near) return sign(a) * sign(b);
  if (a == 0 || b == 0) return c > near ? 1 : -1;
  // Scale the product to about 1, so that nothing underflows. Far from it, only a term's sign matters.
  int exponent_a, exponent_b;
  a = __builtin_frexp(a, &exponent_a);
  b = __builtin_frexp(b, &exponent_b);
  double terms[] = {c, -near, a * b, fused(a, b, -(a * b))};
  for (int i = 0; i < 2; ++i) {
    int exponent;
    const double fraction = __builtin_frexp(terms[i], &exponent);
    terms[i] = __builtin_ldexp(fraction, most(-300, least(exponent - exponent_a - exponent_b, 300)));
  }
  return sign_of_sum(terms);
}

// Rounds a result of finite operands. `error` is asked only where the nearest result did not overflow.
template <class Type, class Error>
ASTPORT_FUNCTION Type finish(Type nearest, rounding mode, Error error) {
  return direct(nearest, all_finite(nearest) ? error() : -sign(nearest), mode);
}

template <class Type>
ASTPORT_FUNCTION Type add(Type a, Type b, rounding mode) {
  ASTPORT_EXACT_FP
  // Rounding down, a sum that cancels is -0.
  const Type sum = mode == rd ? -(-a + -b) : a + b;
  if (mode == rn || !all_finite(a, b)) return sum;
  return finish(sum, mode, [=] { return sign(lost(a, b, sum)); });
}

template <class Type>
ASTPORT_FUNCTION Type multiply(Type a, Type b, rounding mode) {
  ASTPORT_EXACT_FP
  const Type product = a * b;
  if (mode == rn || !all_finite(a, b)) return product;
  return finish(product, mode, [=] { return excess(a, b, Type(0), product); });
}

template <class Type>
ASTPORT_FUNCTION Type multiply_add(Type a, Type b, Type c, rounding mode) {
  const Type result = mode == rd ? -fused(-a, b, -c) : fused(a, b, c);
  if (mode == rn || !all_finite(a, b, c)) return result;
  return finish(result, mode, [=] { return excess(a, b, c, result); });
}

template <class Type>
ASTPORT_FUNCTION Type divide(Type a, Type b, rounding mode) {
  const Type quotient = quotient_of(a, b);
  if (mode == rn || !all_finite(a, b) || b == 0) return quotient;
  return finish(quotient, mode, [=] { return sign(b) * excess(-quotient, b, a, Type(0)); });
}

template <class Type>
ASTPORT_FUNCTION Type square_root(Type a, rounding mode) {
  const Type result = root(a);
  if (mode == rn || !all_finite(result)) return result;
  return direct(result, excess(-result, result, a, Type(0)), mode);
}

}  // namespace rounded

#define ASTPORT_ARITHMETIC(prefix, Type)                                          \
  ASTPORT_IN_EACH_MODE(Type, prefix##add, (Type a, Type b), rounded::add(a, b, mode)) \
  ASTPORT_IN_EACH_MODE(Type, prefix##sub, (Type a, Type b), rounded::add(a, -b, mode)) \
  ASTPORT_IN_EACH_MODE(Type, prefix##mul, (Type a, Type b), rounded::multiply(a, b, mode)) \
  ASTPORT_IN_EACH_MODE(Type, prefix##div, (Type a, Type b), rounded::divide(a, b, mode)) \
  ASTPORT_IN_EACH_MODE(Type, prefix##rcp, (Type a), rounded::divide(Type(1), a, mode)) \
  ASTPORT_IN_EACH_MODE(Type, prefix##sqrt, (Type a), rounded::square_root(a, mode))
ASTPORT_ARITHMETIC(f, float)
ASTPORT_ARITHMETIC(d, double)
#undef ASTPORT_ARITHMETIC

ASTPORT_IN_EACH_MODE(float, fmaf, (float a, float b, float c), rounded::multiply_add(a, b, c, mode))
ASTPORT_IN_EACH_MODE(float, fmaf_ieee, (float a, float b, float c), rounded::multiply_add(a, b, c, mode))
ASTPORT_IN_EACH_MODE(double, fma, (double a, double b, double c), rounded::multiply_add(a, b, c, mode))

// HIP's __frsqrt_rn is the hardware's approximation.
ASTPORT_FUNCTION float frsqrt_rn(float x) { return 1 / __builtin_sqrt(x); }

// The same on pairs, such as fadd2_rn.
ASTPORT_IN_EACH_MODE(float2, fadd2, (float2 a, float2 b),
                     make_float2(rounded::add(a.x, b.x, mode), rounded::add(a.y, b.y, mode)))
ASTPORT_IN_EACH_MODE(float2, fmul2, (float2 a, float2 b),
                     make_float2(rounded::multiply(a.x, b.x, mode), rounded::multiply(a.y, b.y, mode)))
ASTPORT_IN_EACH_MODE(float2, ffma2, (float2 a, float2 b, float2 c),
                     make_float2(rounded::multiply_add(a.x, b.x, c.x, mode),
                                 rounded::multiply_add(a.y, b.y, c.y, mode)))

}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_ROUNDED_H
