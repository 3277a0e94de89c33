// Conversions between integers, double, float, half and bfloat16, in each of the four rounding modes.
#ifndef ASTPORT_CONVERT_H
#define ASTPORT_CONVERT_H

#include "bit_casts.h"

namespace astport {

// To nearest with ties to even, toward zero, down, and up.
enum rounding { rn, rz, rd, ru };

namespace bits {

// The 16-bit formats, as bits. They need none of HIP's headers for half and bfloat16.
struct f16 {
  u16 raw;
};
struct bf16 {
  u16 raw;
};
using f32 = float;
using f64 = double;

template <class Value>
constexpr bool is_narrow = std::is_same<Value, f16>::value || std::is_same<Value, bf16>::value;

template <class Value>
constexpr word<Value> sign_bit = word<Value>(1) << (width<Value> - 1);

// The same value, in a type that C++ computes with.
template <class Value>
ASTPORT_FUNCTION Value widen(Value x) {
  return x;
}
ASTPORT_FUNCTION float widen(f16 x) { return cast<_Float16>(x); }
ASTPORT_FUNCTION float widen(bf16 x) { return cast<float>(u32(x.raw) << 16); }

// Rounds a result in `mode`, given its nearest value and the sign of the exact result less that value.
template <class Value>
ASTPORT_FUNCTION Value direct(Value nearest, int error, rounding mode) {
  const bool negative = of(nearest) & sign_bit<Value>;
  const bool upward = mode == ru || (mode == rz && negative);
  if (mode == rn || error == 0 || (error > 0) != upward) return nearest;
  return cast<Value>(word<Value>(of(nearest) + (upward == negative ? -1 : 1)));
}

// The sign of x less its nearest value in a floating-point type; 0 for a NaN.
template <class From, class Float>
ASTPORT_FUNCTION int error_of(From x, Float nearest) {
  if (!std::is_integral<From>::value) return (x > nearest) - (x < nearest);
  constexpr Float beyond = Float(2) * Float(u64(std::is_signed<From>::value ? 1 : 2) << (width<From> - 2));
  return nearest >= beyond ? -1 : (x > From(nearest)) - (x < From(nearest));
}

// Rounding to odd keeps a trace of the lost bits, so a second rounding to fewer bits is still right.
template <class From>
ASTPORT_FUNCTION float round_to_odd(From x) {
  const int error = error_of(x, float(x));
  return cast<float>(of(direct(float(x), error, rz)) | (error != 0));
}

ASTPORT_FUNCTION f16 nearest_narrow(float x, f16) { return cast<f16>(_Float16(x)); }
ASTPORT_FUNCTION bf16 nearest_narrow(float x, bf16) {
  return {u16(x != x ? 0x7fff : (of(x) + 0x7fff + (of(x) >> 16 & 1)) >> 16)};
}

template <class Float>
ASTPORT_FUNCTION Float round_to_whole(Float x, rounding mode) {
  // In the type of x these are exact, and the compiler narrows them to it.
  if (mode == rn) return __builtin_rint(x);
  if (mode == rz) return __builtin_trunc(x);
  return mode == rd ? __builtin_floor(x) : __builtin_ceil(x);
}

template <class To, bool Applies>
using converts = typename std::enable_if<Applies, To>::type;

template <class To, class From>
ASTPORT_FUNCTION converts<To, std::is_floating_point<To>::value> convert(From x, rounding mode = rn) {
  const To nearest = To(widen(x));
  return direct(nearest, error_of(widen(x), nearest), mode);
}

template <class To, class From>
ASTPORT_FUNCTION converts<To, is_narrow<To>> convert(From x, rounding mode = rn) {
  const float odd = round_to_odd(widen(x));
  const To nearest = nearest_narrow(odd, To());
  return direct(nearest, error_of(odd, widen(nearest)), mode);
}

// A float saturates. NaN gives 0, or the lone top bit where either type has 64 bits, as on NVIDIA's GPUs.
template <class To, class From>
ASTPORT_FUNCTION converts<To, std::is_integral<To>::value && !std::is_integral<From>::value> convert(
    From x, rounding mode = rn) {
  using Float = decltype(widen(x));
  constexpr To lowest = std::numeric_limits<To>::lowest(), highest = std::numeric_limits<To>::max();
  const Float whole = round_to_whole(widen(x), mode);
  if (whole != whole) return sizeof(From) == 8 || sizeof(To) == 8 ? To(sign_bit<To>) : To(0);
  return whole <= Float(lowest) ? lowest : whole >= Float(highest) ? highest : To(whole);
}

// An integer wraps.
template <class To, class From>
ASTPORT_FUNCTION converts<To, std::is_integral<To>::value && std::is_integral<From>::value> convert(
    From x, rounding = rn) {
  return To(x);
}

// Limits a float to [+0, 1]. NaN gives +0.
template <class Value>
ASTPORT_FUNCTION Value saturate(Value x) {
  return widen(x) > 1 ? convert<Value>(1.0f) : widen(x) > 0 ? x : Value();
}

template <class Value>
ASTPORT_FUNCTION Value canonical_nan() {
  return cast<Value>(word<Value>(sign_bit<Value> - 1));
}

// The larger or smaller of two floats, where +0 is above -0. A NaN loses to a number, unless `nan_wins`.
template <class Value>
ASTPORT_FUNCTION Value extreme(Value a, Value b, bool larger, bool nan_wins) {
  const auto x = widen(a), y = widen(b);
  if (nan_wins ? x != x || y != y : x != x && y != y) return canonical_nan<Value>();
  if (x == y) return cast<Value>(word<Value>(larger ? of(a) & of(b) : of(a) | of(b)));
  return y != y || (larger ? x > y : x < y) ? a : b;
}

}  // namespace bits

// HIP's __saturatef lets a NaN through.
ASTPORT_FUNCTION float saturatef(float x) { return bits::saturate(x); }

}  // namespace astport

// Defines name_rn, name_rz, name_rd and name_ru. `result` is written in terms of `mode`.
#define ASTPORT_IN_MODE(Result, name, suffix, parameters, result) \
  ASTPORT_FUNCTION Result name##_##suffix parameters {            \
    constexpr rounding mode = suffix;                             \
    return result;                                                \
  }
#define ASTPORT_IN_EACH_MODE(Result, name, parameters, result) \
  ASTPORT_IN_MODE(Result, name, rn, parameters, result)        \
  ASTPORT_IN_MODE(Result, name, rz, parameters, result)        \
  ASTPORT_IN_MODE(Result, name, rd, parameters, result)        \
  ASTPORT_IN_MODE(Result, name, ru, parameters, result)

// HIP's float2int_rn and its kin are plain casts, which the optimiser takes as undefined out of range.
#define ASTPORT_TO_INTEGER(Integer, label)                                                \
  ASTPORT_IN_EACH_MODE(Integer, float2##label, (float x), bits::convert<Integer>(x, mode)) \
  ASTPORT_IN_EACH_MODE(Integer, double2##label, (double x), bits::convert<Integer>(x, mode))
namespace astport {
ASTPORT_TO_INTEGER(int, int)
ASTPORT_TO_INTEGER(unsigned, uint)
ASTPORT_TO_INTEGER(long long, ll)
ASTPORT_TO_INTEGER(unsigned long long, ull)
}  // namespace astport
#undef ASTPORT_TO_INTEGER

// Defines the conversions between a 16-bit format and each integer type, such as half2int_rn and ll2half_rz.
#define ASTPORT_INTEGER_CONVERSION(Type, Format, name, Integer, label)      \
  ASTPORT_IN_EACH_MODE(Integer, name##2##label, (Type x),                   \
                       bits::convert<Integer>(bits::cast<Format>(x), mode)) \
  ASTPORT_IN_EACH_MODE(Type, label##2##name, (Integer x), bits::cast<Type>(bits::convert<Format>(x, mode)))
#define ASTPORT_CONVERSIONS(Type, Format, name)                                                              \
  ASTPORT_INTEGER_CONVERSION(Type, Format, name, short, short)                                               \
  ASTPORT_INTEGER_CONVERSION(Type, Format, name, unsigned short, ushort)                                     \
  ASTPORT_INTEGER_CONVERSION(Type, Format, name, int, int)                                                   \
  ASTPORT_INTEGER_CONVERSION(Type, Format, name, unsigned, uint)                                             \
  ASTPORT_INTEGER_CONVERSION(Type, Format, name, long long, ll)                                              \
  ASTPORT_INTEGER_CONVERSION(Type, Format, name, unsigned long long, ull)                                    \
  ASTPORT_IN_MODE(bits::s8, name##2char, rz, (Type x), bits::convert<bits::s8>(bits::cast<Format>(x), mode)) \
  ASTPORT_IN_MODE(bits::u8, name##2uchar, rz, (Type x),                                                      \
                  bits::convert<bits::u8>(bits::cast<Format>(x), mode))                                      \
  ASTPORT_IN_EACH_MODE(Type, float2##name, (float x), bits::cast<Type>(bits::convert<Format>(x, mode)))      \
  ASTPORT_FUNCTION Type double2##name(double x) { return bits::cast<Type>(bits::convert<Format>(x)); }

#endif  // ASTPORT_CONVERT_H
