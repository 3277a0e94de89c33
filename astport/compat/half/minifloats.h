// Floating-point formats of a byte or less, in software: what CUDA's fp8, fp6 and fp4 types are built on.
#ifndef ASTPORT_MINIFLOATS_H
#define ASTPORT_MINIFLOATS_H

#include "conversions.h"

#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#ifdef __HIPCC__
#include <hip/hip_bf16.h>
#endif

namespace astport {
namespace minifloats {

enum encoding { e4m3, e5m2, e2m3, e3m2, e2m1 };

struct layout {
  int width, digits, least_exponent;
  int largest;  // The code of the largest number. Above it come infinity in E5M2, and NaN in both formats of fp8.
  int stride;   // The bits that one value takes in a vector.
};

ASTPORT_FUNCTION constexpr layout layout_of(encoding format) {
  return format == e4m3   ? layout{8, 3, -6, 0x7e, 8}
         : format == e5m2 ? layout{8, 2, -14, 0x7b, 8}
         : format == e2m3 ? layout{6, 3, 0, 0x1f, 8}
         : format == e3m2 ? layout{6, 2, -2, 0x1f, 8}
                          : layout{4, 1, 0, 0x7, 4};
}

// Every narrower type fits a double, so nothing rounds twice. A NaN is the largest number where there is none.
ASTPORT_FUNCTION bits::u8 encode(double value, encoding format, rounding mode = rn, bool saturates = true) {
  const layout is = layout_of(format);
  const int sign_bit = 1 << (is.width - 1);
  if (value != value) return sign_bit - 1;
  const double magnitude = __builtin_fmin(__builtin_fabs(value), 1e6);
  int exponent = 0;
  __builtin_frexp(magnitude, &exponent);
  exponent = magnitude == 0 ? is.least_exponent : bits::most(exponent - 1, is.least_exponent);
  // The leading one, or a carry out of the digits, adds itself to the exponent's field.
  const int steps = int(bits::round_to_whole(__builtin_ldexp(magnitude, is.digits - exponent), mode));
  const int code = ((exponent - is.least_exponent) << is.digits) + steps;
  return (__builtin_signbit(value) ? sign_bit : 0) | bits::least(code, is.largest + !saturates);
}

// The element `index` of a vector.
ASTPORT_FUNCTION float decode(unsigned vector, encoding format, int index = 0) {
  const layout is = layout_of(format);
  const int element = vector >> index * is.stride & 0xff, sign_bit = 1 << (is.width - 1);
  const int code = element & (sign_bit - 1);
  const bool is_infinite = format == e5m2 && code == is.largest + 1;
  if (code > is.largest && !is_infinite) return __builtin_nanf("");
  const int binades = bits::most((code >> is.digits) - 1, 0);
  const float steps = float(code - (binades << is.digits));
  const float magnitude =
      is_infinite ? __builtin_inff() : __builtin_ldexpf(steps, is.least_exponent + binades - is.digits);
  return element & sign_bit ? -magnitude : magnitude;
}

template <class Pair>
ASTPORT_FUNCTION bits::u16 encode_pair(Pair pair, encoding format, rounding mode = rn, bool saturates = true) {
  return encode(pair.x, format, mode, saturates) |
         encode(pair.y, format, mode, saturates) << layout_of(format).stride;
}

ASTPORT_FUNCTION float2 decode_pair(unsigned vector, encoding format) {
  return make_float2(decode(vector, format, 0), decode(vector, format, 1));
}

#ifdef __HIPCC__
// On the host, clang 22 loses the sign bit of a bfloat16 that is widened by HIP's function and then to double.
ASTPORT_FUNCTION float widen(__hip_bfloat16 x) { return bits::widen(bits::cast<bits::bf16>(x)); }
ASTPORT_FUNCTION float2 widen(__hip_bfloat162 pair) { return make_float2(widen(pair.x), widen(pair.y)); }
#endif

// The types saturate, as CUDA's do.
template <encoding Format>
struct One {
  bits::u8 __x;

  One() = default;
  template <class Type, std::enable_if_t<std::is_arithmetic<Type>::value, int> = 0>
  ASTPORT_FUNCTION explicit One(Type value) : __x(encode(double(value), Format)) {}

  ASTPORT_FUNCTION explicit operator float() const { return decode(__x, Format); }
  ASTPORT_FUNCTION explicit operator double() const { return decode(__x, Format); }
  ASTPORT_FUNCTION explicit operator bool() const { return decode(__x, Format) != 0; }
  template <class Type, std::enable_if_t<std::is_integral<Type>::value, int> = 0>
  ASTPORT_FUNCTION explicit operator Type() const {
    return bits::convert<Type>(decode(__x, Format), rz);
  }

#ifdef __HIPCC__
  ASTPORT_FUNCTION explicit One(__half value) : One(__half2float(value)) {}
  ASTPORT_FUNCTION explicit One(__hip_bfloat16 value) : One(widen(value)) {}
  ASTPORT_FUNCTION explicit operator __half() const { return __float2half(decode(__x, Format)); }
  ASTPORT_FUNCTION explicit operator __hip_bfloat16() const { return __float2bfloat16(decode(__x, Format)); }
#endif
};

template <encoding Format>
struct Two {
  bits::either<Format == e2m1, bits::u8, bits::u16> __x;

  Two() = default;
  ASTPORT_FUNCTION explicit Two(float2 pair) : __x(encode_pair(pair, Format)) {}
  ASTPORT_FUNCTION explicit Two(double2 pair) : __x(encode_pair(pair, Format)) {}
  ASTPORT_FUNCTION explicit operator float2() const { return decode_pair(__x, Format); }

#ifdef __HIPCC__
  ASTPORT_FUNCTION explicit Two(__half2 pair) : Two(__half22float2(pair)) {}
  ASTPORT_FUNCTION explicit Two(__hip_bfloat162 pair) : Two(widen(pair)) {}
  ASTPORT_FUNCTION explicit operator __half2() const { return __float22half2_rn(decode_pair(__x, Format)); }
#endif
};

template <encoding Format>
struct Four {
  bits::either<Format == e2m1, bits::u16, bits::u32> __x;

  Four() = default;
  ASTPORT_FUNCTION explicit Four(float4 v) : __x(join(make_float2(v.x, v.y), make_float2(v.z, v.w))) {}
  ASTPORT_FUNCTION explicit Four(double4 v) : __x(join(make_double2(v.x, v.y), make_double2(v.z, v.w))) {}
  ASTPORT_FUNCTION explicit operator float4() const { return make_float4(at(0), at(1), at(2), at(3)); }

#ifdef __HIPCC__
  ASTPORT_FUNCTION explicit Four(__half2 low, __half2 high) : __x(join(low, high)) {}
  ASTPORT_FUNCTION explicit Four(__hip_bfloat162 low, __hip_bfloat162 high) : __x(join(low, high)) {}
#endif

 private:
  template <class Pair>
  static ASTPORT_FUNCTION bits::u32 join(Pair low, Pair high) {
    return Two<Format>(low).__x | bits::u32(Two<Format>(high).__x) << 2 * layout_of(Format).stride;
  }
  ASTPORT_FUNCTION float at(int index) const { return decode(__x, Format, index); }
};

}  // namespace minifloats
}  // namespace astport

// Defines the functions of one width, such as nv_cvt_float_to_fp8. Their last two parameters are `First first`
// and `Second second`, and the arguments that follow pass those on to `encode`.
#define ASTPORT_ENCODERS(fp, name, Type, one, name2, Pair, two, First, Second, ...)                         \
  ASTPORT_FUNCTION nv_##fp##_storage_t nv_cvt_##name##_to_##fp(Type x, First first, Second second) {        \
    return minifloats::encode(one(x), __VA_ARGS__);                                                         \
  }                                                                                                         \
  ASTPORT_FUNCTION nv_##fp##x2_storage_t nv_cvt_##name2##_to_##fp##x2(Pair x, First first, Second second) { \
    return minifloats::encode_pair(two(x), __VA_ARGS__);                                                    \
  }
#ifdef __HIPCC__
// The first result is const because only the host has HIP's assignment of any other temporary to a half.
#define ASTPORT_MINIFLOAT_HALVES(fp, ...)                                                                      \
  ASTPORT_ENCODERS(fp, halfraw, __half_raw, __half2float, halfraw2, __half2, __half22float2, __VA_ARGS__)      \
  ASTPORT_ENCODERS(fp, bfloat16raw, __hip_bfloat16_raw, minifloats::widen, bfloat16raw2, __hip_bfloat162_raw,  \
                   minifloats::widen, __VA_ARGS__)                                                             \
  ASTPORT_FUNCTION const __half_raw nv_cvt_##fp##_to_halfraw(nv_##fp##_storage_t x,                            \
                                                             nv_##fp##_interpretation_t format) {              \
    return __float2half(minifloats::decode(x, minifloats::encoding_of(format)));                               \
  }                                                                                                            \
  ASTPORT_FUNCTION half2_raw nv_cvt_##fp##x2_to_halfraw2(nv_##fp##x2_storage_t x,                              \
                                                         nv_##fp##_interpretation_t format) {                  \
    return __float22half2_rn(minifloats::decode_pair(x, minifloats::encoding_of(format)));                     \
  }
#else
#define ASTPORT_MINIFLOAT_HALVES(fp, ...)
#endif
#define ASTPORT_MINIFLOAT_FUNCTIONS(fp, ...)                            \
  ASTPORT_ENCODERS(fp, float, float, , float2, float2, , __VA_ARGS__)   \
  ASTPORT_ENCODERS(fp, double, double, , double2, double2, , __VA_ARGS__) \
  ASTPORT_MINIFLOAT_HALVES(fp, __VA_ARGS__)

// Defines the types of one format, such as nv_fp8_e4m3 and nv_fp8x2_e4m3.
#define ASTPORT_MINIFLOAT_TYPES(fp, format)                          \
  using nv_##fp##_##format = minifloats::One<minifloats::format>;    \
  using nv_##fp##x2_##format = minifloats::Two<minifloats::format>;  \
  using nv_##fp##x4_##format = minifloats::Four<minifloats::format>;

#endif  // ASTPORT_MINIFLOATS_H
