// CUDA's fp8 formats, E4M3 and E5M2, in software. gfx942 converts only the FNUZ formats, whose bias,
// range and NaN differ, and HIP's types for CUDA's formats do not compile for it.
#ifndef ASTPORT_FP8_H
#define ASTPORT_FP8_H

#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#ifdef __HIPCC__
#include <hip/hip_bf16.h>
#endif

#include <limits>
#include <type_traits>

namespace astport {

using nv_fp8_storage_t = unsigned char;
using nv_fp8x2_storage_t = unsigned short;
using nv_fp8x4_storage_t = unsigned int;
enum nv_saturation_t { NV_NOSAT, NV_SATFINITE };
enum nv_fp8_interpretation_t { NV_E4M3, NV_E5M2 };

// Rounds to nearest, ties to even. Every narrower format fits a double, so nothing rounds twice.
__host__ __device__ inline nv_fp8_storage_t nv_cvt_double_to_fp8(double value, nv_saturation_t saturation,
                                                                 nv_fp8_interpretation_t format) {
  const bool e4m3 = format == NV_E4M3;
  const int digits = e4m3 ? 3 : 2, least_exponent = e4m3 ? -6 : -14, largest = e4m3 ? 0x7e : 0x7b;
  if (value != value) return 0x7f;
  const int sign = __builtin_signbit(value) ? 0x80 : 0;
  const double magnitude = __builtin_fmin(__builtin_fabs(value), 1e6);
  int exponent = 0;
  __builtin_frexp(magnitude, &exponent);
  exponent = magnitude == 0 || exponent - 1 < least_exponent ? least_exponent : exponent - 1;
  // The leading one, or a carry out of the digits, adds itself to the exponent's field.
  const int steps = static_cast<int>(__builtin_rint(__builtin_ldexp(magnitude, digits - exponent)));
  const int code = ((exponent - least_exponent) << digits) + steps;
  // Past the largest number comes NaN in E4M3, and infinity in E5M2.
  return sign | (code <= largest ? code : saturation == NV_SATFINITE ? largest : largest + 1);
}

__host__ __device__ inline float fp8_to_float(nv_fp8_storage_t bits, nv_fp8_interpretation_t format) {
  const bool e4m3 = format == NV_E4M3;
  const int digits = e4m3 ? 3 : 2, least_exponent = e4m3 ? -6 : -14, code = bits & 0x7f;
  if (code > (e4m3 ? 0x7e : 0x7c)) return __builtin_nanf("");
  const int field = code >> digits, binades = field ? field - 1 : 0;
  const float steps = static_cast<float>(code - (binades << digits));
  const float magnitude = !e4m3 && code == 0x7c ? __builtin_inff()
                                                : __builtin_ldexpf(steps, least_exponent + binades - digits);
  return bits & 0x80 ? -magnitude : magnitude;
}

__host__ __device__ inline nv_fp8_storage_t nv_cvt_float_to_fp8(float value, nv_saturation_t saturation,
                                                                nv_fp8_interpretation_t format) {
  return nv_cvt_double_to_fp8(value, saturation, format);
}

__host__ __device__ inline nv_fp8x2_storage_t nv_cvt_double2_to_fp8x2(double2 pair, nv_saturation_t saturation,
                                                                      nv_fp8_interpretation_t format) {
  return nv_cvt_double_to_fp8(pair.x, saturation, format) | nv_cvt_double_to_fp8(pair.y, saturation, format) << 8;
}

__host__ __device__ inline nv_fp8x2_storage_t nv_cvt_float2_to_fp8x2(float2 pair, nv_saturation_t saturation,
                                                                     nv_fp8_interpretation_t format) {
  return nv_cvt_double2_to_fp8x2(make_double2(pair.x, pair.y), saturation, format);
}

#ifdef __HIPCC__
__host__ __device__ inline nv_fp8_storage_t nv_cvt_halfraw_to_fp8(__half_raw value, nv_saturation_t saturation,
                                                                  nv_fp8_interpretation_t format) {
  return nv_cvt_float_to_fp8(__half2float(value), saturation, format);
}

__host__ __device__ inline nv_fp8x2_storage_t nv_cvt_halfraw2_to_fp8x2(__half2_raw pair, nv_saturation_t saturation,
                                                                       nv_fp8_interpretation_t format) {
  return nv_cvt_float2_to_fp8x2(__half22float2(pair), saturation, format);
}

__host__ __device__ inline nv_fp8_storage_t nv_cvt_bfloat16raw_to_fp8(__hip_bfloat16_raw value,
                                                                      nv_saturation_t saturation,
                                                                      nv_fp8_interpretation_t format) {
  return nv_cvt_float_to_fp8(__bfloat162float(value), saturation, format);
}

__host__ __device__ inline nv_fp8x2_storage_t nv_cvt_bfloat16raw2_to_fp8x2(__hip_bfloat162_raw pair,
                                                                           nv_saturation_t saturation,
                                                                           nv_fp8_interpretation_t format) {
  return nv_cvt_float2_to_fp8x2(__bfloat1622float2(pair), saturation, format);
}

__host__ __device__ inline __half_raw nv_cvt_fp8_to_halfraw(nv_fp8_storage_t bits, nv_fp8_interpretation_t format) {
  return __float2half(fp8_to_float(bits, format));
}

__host__ __device__ inline __half2_raw nv_cvt_fp8x2_to_halfraw2(nv_fp8x2_storage_t bits,
                                                                nv_fp8_interpretation_t format) {
  return __floats2half2_rn(fp8_to_float(bits & 0xff, format), fp8_to_float(bits >> 8, format));
}
#endif

// The types saturate, as CUDA's do.
template <nv_fp8_interpretation_t Format>
struct Fp8 {
  nv_fp8_storage_t __x;

  Fp8() = default;
  template <class Type, std::enable_if_t<std::is_arithmetic<Type>::value, int> = 0>
  __host__ __device__ explicit Fp8(Type value)
      : __x(nv_cvt_double_to_fp8(static_cast<double>(value), NV_SATFINITE, Format)) {}

  __host__ __device__ explicit operator float() const { return fp8_to_float(__x, Format); }
  __host__ __device__ explicit operator double() const { return fp8_to_float(__x, Format); }
  __host__ __device__ explicit operator bool() const { return __x & 0x7f; }

  // Rounds towards zero and clamps. NaN gives 0, or the top bit alone in 64 bits.
  template <class Type, std::enable_if_t<std::is_integral<Type>::value, int> = 0>
  __host__ __device__ explicit operator Type() const {
    constexpr Type least = std::numeric_limits<Type>::min(), most = std::numeric_limits<Type>::max();
    const float value = fp8_to_float(__x, Format);
    if (value != value) return static_cast<Type>(sizeof(Type) == 8 ? 1ull << 63 : 0);
    return value <= static_cast<float>(least) ? least : value >= static_cast<float>(most) ? most : static_cast<Type>(value);
  }

#ifdef __HIPCC__
  __host__ __device__ explicit Fp8(__half value) : Fp8(__half2float(value)) {}
  __host__ __device__ explicit Fp8(__hip_bfloat16 value) : Fp8(__bfloat162float(value)) {}
  __host__ __device__ explicit operator __half() const { return __float2half(fp8_to_float(__x, Format)); }
  __host__ __device__ explicit operator __hip_bfloat16() const { return __float2bfloat16(fp8_to_float(__x, Format)); }
#endif
};

template <nv_fp8_interpretation_t Format>
struct Fp8x2 {
  nv_fp8x2_storage_t __x;

  Fp8x2() = default;
  __host__ __device__ explicit Fp8x2(float2 pair) : __x(nv_cvt_float2_to_fp8x2(pair, NV_SATFINITE, Format)) {}
  __host__ __device__ explicit Fp8x2(double2 pair) : __x(nv_cvt_double2_to_fp8x2(pair, NV_SATFINITE, Format)) {}
  __host__ __device__ explicit operator float2() const {
    return make_float2(fp8_to_float(__x & 0xff, Format), fp8_to_float(__x >> 8, Format));
  }

#ifdef __HIPCC__
  __host__ __device__ explicit Fp8x2(__half2 pair) : Fp8x2(__half22float2(pair)) {}
  __host__ __device__ explicit Fp8x2(__hip_bfloat162 pair) : Fp8x2(__bfloat1622float2(pair)) {}
  __host__ __device__ explicit operator __half2() const { return nv_cvt_fp8x2_to_halfraw2(__x, Format); }
#endif
};

template <nv_fp8_interpretation_t Format>
struct Fp8x4 {
  nv_fp8x4_storage_t __x;

  Fp8x4() = default;
  __host__ __device__ explicit Fp8x4(float4 v) : __x(join(make_float2(v.x, v.y), make_float2(v.z, v.w))) {}
  __host__ __device__ explicit Fp8x4(double4 v) : __x(join(make_double2(v.x, v.y), make_double2(v.z, v.w))) {}
  __host__ __device__ explicit operator float4() const { return make_float4(at(0), at(1), at(2), at(3)); }

#ifdef __HIPCC__
  __host__ __device__ explicit Fp8x4(__half2 low, __half2 high) : __x(join(low, high)) {}
  __host__ __device__ explicit Fp8x4(__hip_bfloat162 low, __hip_bfloat162 high) : __x(join(low, high)) {}
#endif

 private:
  template <class Pair>
  __host__ __device__ static nv_fp8x4_storage_t join(Pair low, Pair high) {
    return Fp8x2<Format>(low).__x | static_cast<nv_fp8x4_storage_t>(Fp8x2<Format>(high).__x) << 16;
  }
  __host__ __device__ float at(int index) const { return fp8_to_float(__x >> 8 * index & 0xff, Format); }
};

using nv_fp8_e4m3 = Fp8<NV_E4M3>;
using nv_fp8_e5m2 = Fp8<NV_E5M2>;
using nv_fp8x2_e4m3 = Fp8x2<NV_E4M3>;
using nv_fp8x2_e5m2 = Fp8x2<NV_E5M2>;
using nv_fp8x4_e4m3 = Fp8x4<NV_E4M3>;
using nv_fp8x4_e5m2 = Fp8x4<NV_E5M2>;

}  // namespace astport

#endif
