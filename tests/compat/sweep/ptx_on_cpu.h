// The PTX instructions that NVIDIA's libdevice is built on, after PTX's manual, and what its headers lack on a host.
#pragma once
#include <cfenv>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "record.h"

using u32 = unsigned;
using s64 = long long;
using u128 = unsigned __int128;
struct Wide {
  Bits low, high;
  Wide(u128 value, int shift = 64) : low(value), high(value >> shift) {}
};

template <class Integer, class Float>
Integer saturated(Float x) {
  using Limits = std::numeric_limits<Integer>;
  if (x != x) return sizeof(Float) == 8 || sizeof(Integer) == 8 ? Integer(1) << (8 * sizeof(Integer) - 1) : 0;
  const long double whole = nearbyintl(x);
  return whole < Limits::min() ? Limits::min() : whole > Limits::max() ? Limits::max() : Integer(whole);
}

template <class Float>
Float extreme(Float a, Float b, int sign) {
  return a == b ? (std::signbit(a) == (sign < 0) ? a : b) : sign * std::fmax(sign * a, sign * b);
}

inline float flushed(float x) { return std::isnormal(x) || std::isinf(x) ? x : x * 0; }

inline u32 permuted(Bits bytes, u32 selectors) {
  u32 result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    const signed char byte = bytes >> 8 * (selectors & 7);
    result |= u32((selectors & 8 ? byte >> 7 : byte) & 0xff) << 8 * i;
  }
  return result;
}

#define PTX(Result, name, parameters, ...) \
  extern "C" Result ptx_##name parameters { return __VA_ARGS__; }
#define IN_MODE(mode, Result, name, parameters, result) \
  extern "C" Result ptx_##name parameters {             \
    fesetround(mode);                                   \
    const volatile Result value = result;               \
    fesetround(FE_TONEAREST);                           \
    return value;                                       \
  }
#define ROUNDED(Result, name, suffix, ...)                     \
  IN_MODE(FE_TONEAREST, Result, name##_rn##suffix, __VA_ARGS__)  \
  IN_MODE(FE_TOWARDZERO, Result, name##_rz##suffix, __VA_ARGS__) \
  IN_MODE(FE_DOWNWARD, Result, name##_rm##suffix, __VA_ARGS__)   \
  IN_MODE(FE_UPWARD, Result, name##_rp##suffix, __VA_ARGS__)
#define FLOATS(T, t)                                       \
  ROUNDED(T, add, _##t, (T a, T b), a + b)                 \
  ROUNDED(T, sub, _##t, (T a, T b), a - b)                 \
  ROUNDED(T, mul, _##t, (T a, T b), a * b)                 \
  ROUNDED(T, div, _##t, (T a, T b), a / b)                 \
  ROUNDED(T, fma, _##t, (T a, T b, T c), std::fma(a, b, c)) \
  ROUNDED(T, rcp, _##t, (T a), 1 / a)                      \
  ROUNDED(T, sqrt, _##t, (T a), std::sqrt(a))              \
  ROUNDED(int, t##2i, , (T a), saturated<int>(a))          \
  ROUNDED(u32, t##2ui, , (T a), saturated<u32>(a))         \
  ROUNDED(s64, t##2ll, , (T a), saturated<s64>(a))         \
  ROUNDED(Bits, t##2ull, , (T a), saturated<Bits>(a))      \
  ROUNDED(T, i2##t, , (int a), a)                          \
  ROUNDED(T, ui2##t, , (u32 a), a)                         \
  ROUNDED(T, ll2##t, , (s64 a), a)                         \
  ROUNDED(T, ull2##t, , (Bits a), (long double)a)          \
  PTX(T, floor_##t, (T a), std::floor(a))                  \
  PTX(T, ceil_##t, (T a), std::ceil(a))                    \
  PTX(T, trunc_##t, (T a), std::trunc(a))                  \
  PTX(T, round_##t, (T a), std::rint(a))                   \
  PTX(T, fabs_##t, (T a), std::fabs(a))                    \
  PTX(T, fmin_##t, (T a, T b), extreme(a, b, -1))          \
  PTX(T, fmax_##t, (T a, T b), extreme(a, b, 1))           \
  PTX(T, rsqrt_approx_##t, (T a), 1 / sqrtl(a))
FLOATS(float, f)
FLOATS(double, d)
ROUNDED(float, d2f, , (double a), a)
PTX(float, saturate_f, (float a), a > 1 ? 1 : a > 0 ? a : 0)
PTX(float, div_approx_f, (float a, float b), a / b)
PTX(float, sqrt_approx_f, (float a), std::sqrt(a))
PTX(float, sin_approx_f, (float a), std::sin(a))
PTX(float, cos_approx_f, (float a), std::cos(a))
PTX(float, lg2_approx_f, (float a), std::log2(a))
PTX(float, ex2_approx_f, (float a), std::exp2(a))
PTX(float, ex2_approx_ftz_f, (float a), flushed(std::exp2(a)))
PTX(float, lg2_approx_ftz_f, (float a), std::log2(flushed(a)))
PTX(float, rcp_approx_ftz_f, (float a), flushed(1 / flushed(a)))
PTX(float, rsqrt_approx_ftz_f, (float a), 1 / std::sqrt(flushed(a)))
ROUNDED(float, fma, _ftz_f, (float a, float b, float c), flushed(std::fma(flushed(a), flushed(b), flushed(c))))
PTX(double, rcp_approx_ftz_d, (double a), 1 / a)
PTX(double, rsqrt_approx_ftz_d, (double a), 1 / std::sqrt(a))
PTX(double, lohi_i2d, (u32 low, u32 high), operand<double>(Bits(high) << 32 | low))
PTX(u32, d2i_lo, (double a), __builtin_bit_cast(Bits, a))
PTX(u32, d2i_hi, (double a), __builtin_bit_cast(Bits, a) >> 32)
PTX(u32, prmt, (u32 a, u32 b, u32 selectors), permuted(Bits(b) << 32 | a, selectors))
PTX(int, mulhi_i, (int a, int b), s64(a) * b >> 32)
PTX(u32, mulhi_ui, (u32 a, u32 b), Bits(a) * b >> 32)
PTX(s64, mulhi_ll, (s64 a, s64 b), __int128(a) * b >> 64)
PTX(Bits, mulhi_ull, (Bits a, Bits b), u128(a) * b >> 64)
PTX(u32, sad_i, (int a, int b, u32 c), std::llabs(s64(a) - b) + c)
PTX(u32, sad_ui, (u32 a, u32 b, u32 c), std::llabs(s64(a) - b) + c)
PTX(u32, bfind_shiftamt_u32, (u32 a), a ? __builtin_clz(a) : -1)
// Carry chains, named after their first instruction and their number of operands.
PTX(Wide, add_cc_u32_4, (Bits a, Bits a1, Bits b, Bits b1), (u128(a1) << 64 | a) + (u128(b1) << 64 | b))
PTX(Wide, sub_cc_u32_4, (Bits a, Bits a1, Bits b, Bits b1), (u128(a1) << 64 | a) - (u128(b1) << 64 | b))
PTX(Wide, mul_lo_u32_2, (Bits a, Bits b), u128(a) * b)
PTX(Wide, mad_lo_cc_u32_3, (Bits a, Bits b, Bits c), u128(a) * b + c)
PTX(Wide, mad_lo_cc_u32_narrow, (u32 a, u32 b, u32 c), {Bits(a) * b + c, 32})

#define __int_as_float operand<float>
#define __longlong_as_double operand<double>

inline double wide(__half x) { return __half2float(x); }
inline double wide(__nv_bfloat16 x) { return __bfloat162float(x); }

// Rounds to odd in double, so that the rounding to 16 bits is the only one that shows.
inline double fused(double a, double b, double c) {
  const double below = ptx_fma_rm_d(a, b, c), above = ptx_fma_rp_d(a, b, c);
  return __builtin_bit_cast(Bits, below) & 1 ? below : above;
}
