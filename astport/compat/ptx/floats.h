// PTX's floating-point arithmetic and conversions. See ptx/register.h.
//
// A rounding mode other than .rn is a last argument: add.rz.f32 is add_directed_f32(a, b, astport::rz).
// An approximate instruction gives a result within its stated error, not NVIDIA's very bits.
#ifndef ASTPORT_PTX_FLOAT_H
#define ASTPORT_PTX_FLOAT_H

#include "register.h"
#include "../math/rounded_arithmetic.h"

#ifdef __HIPCC__

namespace astport {
namespace ptx {
namespace real {

// What .ftz does to operands and results: a subnormal becomes a zero of the same sign.
template <class Type>
ASTPORT_DEVICE_FUNCTION Type flushed(Type x) {
  const word<Type> exponent = of(convert<Type>(__builtin_inff()));
  return of(x) & exponent ? x : cast<Type>(word<Type>(of(x) & sign_bit<Type>));
}

// The type to compute in. A fused sum of halves has to be rounded only once.
template <class Type>
using computed = either<std::is_same<Type, f16>::value, _Float16, decltype(widen(Type()))>;

ASTPORT_DEVICE_FUNCTION _Float16 fused(_Float16 a, _Float16 b, _Float16 c) {
  return __builtin_fmaf16(a, b, c);
}
using rounded::fused;

// Each operation is a type, so that `apply` serves all. Its operands a, b and c are of one type.
#define ASTPORT_OPERATION(name, parameters, result)  \
  struct name {                                      \
    template <class Type>                            \
    static ASTPORT_DEVICE_FUNCTION Type of parameters { \
      ASTPORT_EXACT_FP                               \
      return result;                                 \
    }                                                \
  };
ASTPORT_OPERATION(add, (Type a, Type b), a + b)
ASTPORT_OPERATION(sub, (Type a, Type b), a - b)
ASTPORT_OPERATION(mul, (Type a, Type b), a * b)
ASTPORT_OPERATION(fma, (Type a, Type b, Type c), fused(a, b, c))
ASTPORT_OPERATION(fma_to_odd, (Type a, Type b, Type c), rounded::fused_to_odd(a, b, c))
ASTPORT_OPERATION(div, (Type a, Type b), rounded::quotient_of(a, b))
ASTPORT_OPERATION(rcp, (Type a), rounded::quotient_of(Type(1), a))
ASTPORT_OPERATION(sqrt, (Type a), rounded::root(a))
ASTPORT_OPERATION(neg, (Type a), -a)
ASTPORT_OPERATION(abs, (Type a), __builtin_elementwise_abs(a))
ASTPORT_OPERATION(copysign, (Type a, Type b), __builtin_elementwise_copysign(b, a))
ASTPORT_OPERATION(min, (Type a, Type b), extreme(a, b, false, false))
ASTPORT_OPERATION(max, (Type a, Type b), extreme(a, b, true, false))
ASTPORT_OPERATION(min_NaN, (Type a, Type b), extreme(a, b, false, true))
ASTPORT_OPERATION(max_NaN, (Type a, Type b), extreme(a, b, true, true))
ASTPORT_OPERATION(sat, (Type a), a > 1 ? Type(1) : a > 0 ? a : Type(0))
ASTPORT_OPERATION(relu, (Type a), extreme(a, Type(0), true, true))
ASTPORT_OPERATION(same, (Type a), a)
ASTPORT_OPERATION(rsqrt_approx, (Type a), sizeof(Type) == 8 ? ::rsqrt(double(a)) : ::rsqrtf(a))
ASTPORT_OPERATION(sin_approx, (Type a), __sinf(a))
ASTPORT_OPERATION(cos_approx, (Type a), __cosf(a))
ASTPORT_OPERATION(lg2_approx, (Type a), ::log2f(a))
ASTPORT_OPERATION(ex2_approx, (Type a), ::exp2f(a))
ASTPORT_OPERATION(tanh_approx, (Type a), ::tanhf(a))
#undef ASTPORT_OPERATION

template <class Op, class Type, bool Flush>
struct apply {
  static ASTPORT_DEVICE_FUNCTION Type kept(Type x) { return Flush ? flushed(x) : x; }

  template <class... Operands>
  static ASTPORT_DEVICE_FUNCTION Register to(Operands... operands) {
    return kept(convert<Type>(decltype(widen(Type()))(Op::of(computed<Type>(widen(kept(operands)))...))));
  }
};

template <bool Flush>
struct apply<fma, bf16, Flush> : apply<fma_to_odd, bf16, Flush> {};

template <class Op, class Type, bool Flush>
struct apply<Op, two<Type>, Flush> {
  template <class... Operands>
  static ASTPORT_DEVICE_FUNCTION Register to(Operands... operands) {
    using each = apply<Op, Type, Flush>;
    return two<Type>{each::to(operands...), each::to(Register(operands.operator u32() >> 16)...)};
  }
};

// The same arithmetic in a directed mode.
#define ASTPORT_DIRECTED(name, parameters, result)   \
  template <class Type, bool Flush>                  \
  ASTPORT_DEVICE_FUNCTION Register name parameters { \
    const auto kept = apply<same, Type, Flush>::kept; \
    return kept(rounded::result);                    \
  }
ASTPORT_DIRECTED(directed_add, (Type a, Type b, rounding mode), add(kept(a), kept(b), mode))
ASTPORT_DIRECTED(directed_sub, (Type a, Type b, rounding mode), add(kept(a), -kept(b), mode))
ASTPORT_DIRECTED(directed_mul, (Type a, Type b, rounding mode), multiply(kept(a), kept(b), mode))
ASTPORT_DIRECTED(directed_fma, (Type a, Type b, Type c, rounding mode), multiply_add(kept(a), kept(b), kept(c), mode))
ASTPORT_DIRECTED(directed_div, (Type a, Type b, rounding mode), divide(kept(a), kept(b), mode))
ASTPORT_DIRECTED(directed_rcp, (Type a, rounding mode), divide(Type(1), kept(a), mode))
ASTPORT_DIRECTED(directed_sqrt, (Type a, rounding mode), square_root(kept(a), mode))
#undef ASTPORT_DIRECTED

template <class To, class From>
ASTPORT_DEVICE_FUNCTION Register cvt(From a, rounding mode = rn) {
  return convert<To>(a, mode);
}

template <class To, class From>
ASTPORT_DEVICE_FUNCTION Register cvt_sat(From a) {
  return clamp<To>(a);
}

template <class To>
ASTPORT_DEVICE_FUNCTION Register cvt_two(float high, float low, rounding mode = rn) {
  return two<To>{convert<To>(low, mode), convert<To>(high, mode)};
}

template <class Type>
ASTPORT_DEVICE_FUNCTION Register whole(Type a, rounding mode = rn) {
  return convert<Type>(round_to_whole(widen(a), mode));
}

#define ASTPORT_TEST(name, result)             \
  template <class Type>                        \
  ASTPORT_DEVICE_FUNCTION Register name(Type a) { \
    return bool(result);                       \
  }
ASTPORT_TEST(finite, __builtin_isfinite(a))
ASTPORT_TEST(infinite, __builtin_isinf(a))
ASTPORT_TEST(number, a == a)
ASTPORT_TEST(notanumber, a != a)
ASTPORT_TEST(normal, __builtin_isnormal(a) || a == 0)
ASTPORT_TEST(subnormal, flushed(a) == 0 && a != 0)
#undef ASTPORT_TEST

}  // namespace real

#define ASTPORT_TYPED(name, Type)                                \
  ASTPORT_PTX(name##_##Type, real::apply<real::name, Type, false>::to) \
  ASTPORT_PTX(name##_ftz_##Type, real::apply<real::name, Type, true>::to)
#define ASTPORT_WIDE(each, name) each(name, f32) each(name, f64)
#define ASTPORT_NARROW(each, name) each(name, f16) each(name, f16x2) each(name, bf16) each(name, bf16x2)
#define ASTPORT_ALL(name)           \
  ASTPORT_WIDE(ASTPORT_TYPED, name) \
  ASTPORT_NARROW(ASTPORT_TYPED, name)
ASTPORT_ALL(add)
ASTPORT_ALL(sub)
ASTPORT_ALL(mul)
ASTPORT_ALL(fma)
ASTPORT_ALL(neg)
ASTPORT_ALL(abs)
ASTPORT_ALL(min)
ASTPORT_ALL(max)
ASTPORT_ALL(min_NaN)
ASTPORT_ALL(max_NaN)
ASTPORT_ALL(sat)
ASTPORT_ALL(relu)
ASTPORT_ALL(ex2_approx)
ASTPORT_ALL(tanh_approx)
ASTPORT_WIDE(ASTPORT_TYPED, div)
ASTPORT_WIDE(ASTPORT_TYPED, rcp)
ASTPORT_WIDE(ASTPORT_TYPED, sqrt)
ASTPORT_WIDE(ASTPORT_TYPED, copysign)
ASTPORT_WIDE(ASTPORT_TYPED, rsqrt_approx)
ASTPORT_TYPED(sin_approx, f32)
ASTPORT_TYPED(cos_approx, f32)
ASTPORT_TYPED(lg2_approx, f32)
ASTPORT_PTX(ftz_f32, real::apply<real::same, f32, true>::to)
ASTPORT_PTX(ftz_f16, real::apply<real::same, f16, true>::to)

#define ASTPORT_DIRECTED(name)                                           \
  ASTPORT_PTX(name##_directed_f32, real::directed_##name<f32, false>)    \
  ASTPORT_PTX(name##_directed_ftz_f32, real::directed_##name<f32, true>) \
  ASTPORT_PTX(name##_directed_f64, real::directed_##name<f64, false>)
ASTPORT_DIRECTED(add)
ASTPORT_DIRECTED(sub)
ASTPORT_DIRECTED(mul)
ASTPORT_DIRECTED(fma)
ASTPORT_DIRECTED(div)
ASTPORT_DIRECTED(rcp)
ASTPORT_DIRECTED(sqrt)

#define ASTPORT_TEST(name, Type) ASTPORT_PTX(testp_##name##_##Type, real::name<Type>)
ASTPORT_WIDE(ASTPORT_TEST, finite)
ASTPORT_WIDE(ASTPORT_TEST, infinite)
ASTPORT_WIDE(ASTPORT_TEST, number)
ASTPORT_WIDE(ASTPORT_TEST, notanumber)
ASTPORT_WIDE(ASTPORT_TEST, normal)
ASTPORT_WIDE(ASTPORT_TEST, subnormal)

// cvt_s32_f32 and the rest. Between integers there is cvt_sat too. round_f32 rounds to a whole number.
#define ASTPORT_CVT(To, From) ASTPORT_PTX(cvt_##To##_##From, real::cvt<To, From>)
#define ASTPORT_CVT_SAT(To, From) ASTPORT_PTX(cvt_sat_##To##_##From, real::cvt_sat<To, From>)
#define ASTPORT_FROM_INTEGERS(each, To) \
  ASTPORT_PTX_INTEGERS(each, To)        \
  each(To, s8) each(To, u8)
#define ASTPORT_TO(To)                   \
  ASTPORT_FROM_INTEGERS(ASTPORT_CVT, To) \
  ASTPORT_WIDE(ASTPORT_CVT, To)          \
  ASTPORT_CVT(To, f16)                   \
  ASTPORT_CVT(To, bf16)
#define ASTPORT_TO_INTEGER(To) \
  ASTPORT_TO(To)               \
  ASTPORT_FROM_INTEGERS(ASTPORT_CVT_SAT, To)
#define ASTPORT_TO_FLOAT(To) \
  ASTPORT_TO(To)             \
  ASTPORT_PTX(round_##To, real::whole<To>)
ASTPORT_TO_INTEGER(s8)
ASTPORT_TO_INTEGER(s16)
ASTPORT_TO_INTEGER(s32)
ASTPORT_TO_INTEGER(s64)
ASTPORT_TO_INTEGER(u8)
ASTPORT_TO_INTEGER(u16)
ASTPORT_TO_INTEGER(u32)
ASTPORT_TO_INTEGER(u64)
ASTPORT_TO_FLOAT(f16)
ASTPORT_TO_FLOAT(bf16)
ASTPORT_TO_FLOAT(f32)
ASTPORT_TO_FLOAT(f64)
ASTPORT_PTX(cvt_f16x2_f32, real::cvt_two<f16>)
ASTPORT_PTX(cvt_bf16x2_f32, real::cvt_two<bf16>)

#undef ASTPORT_TO_FLOAT
#undef ASTPORT_TO_INTEGER
#undef ASTPORT_TO
#undef ASTPORT_FROM_INTEGERS
#undef ASTPORT_CVT_SAT
#undef ASTPORT_CVT
#undef ASTPORT_TEST
#undef ASTPORT_DIRECTED
#undef ASTPORT_ALL
#undef ASTPORT_NARROW
#undef ASTPORT_WIDE
#undef ASTPORT_TYPED

}  // namespace ptx
}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_PTX_FLOAT_H
