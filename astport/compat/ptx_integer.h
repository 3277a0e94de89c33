// PTX's integer arithmetic, with carry chains and the video instructions. See ptx_register.h.
#ifndef ASTPORT_PTX_INTEGER_H
#define ASTPORT_PTX_INTEGER_H

#include "packed.h"
#include "ptx_register.h"

#ifdef __HIPCC__

namespace astport {
namespace ptx {
namespace op {

template <class T>
using wide =
    either<std::is_signed<T>::value, either<sizeof(T) == 2, s32, either<sizeof(T) == 4, s64, __int128>>,
           either<sizeof(T) == 2, u32, either<sizeof(T) == 4, u64, unsigned __int128>>>;

template <class T>
ASTPORT_DEVICE_FUNCTION T high_product(T a, T b) {
  return T(wide<T>(a) * b >> width<T>);
}

// The 48-bit product of the low 24 bits.
template <class T>
ASTPORT_DEVICE_FUNCTION u64 product24(T a, T b) {
  return wide<T>(T(u32(a) << 8) >> 8) * (T(u32(b) << 8) >> 8);
}

// Sums are taken in u64, where they wrap.
#define ASTPORT_DEFINE(name, parameters, result)     \
  template <class T>                                 \
  ASTPORT_DEVICE_FUNCTION Register name parameters { \
    return result;                                   \
  }
ASTPORT_DEFINE(add, (T a, T b), T(u64(a) + b))
ASTPORT_DEFINE(sub, (T a, T b), T(u64(a) - b))
ASTPORT_DEFINE(add_sat, (T a, T b), clamp<T>(s64(a) + b))
ASTPORT_DEFINE(sub_sat, (T a, T b), clamp<T>(s64(a) - b))
ASTPORT_DEFINE(mul_lo, (T a, T b), T(u64(a) * b))
ASTPORT_DEFINE(mul_hi, (T a, T b), high_product(a, b))
ASTPORT_DEFINE(mul_wide, (T a, T b), wide<T>(a) * b)
ASTPORT_DEFINE(mad_lo, (T a, T b, T c), T(u64(a) * b + c))
ASTPORT_DEFINE(mad_hi, (T a, T b, T c), T(u64(high_product(a, b)) + c))
ASTPORT_DEFINE(mad_wide, (T a, T b, wide<T> c), wide<T>(u64(a) * b + c))
ASTPORT_DEFINE(mul24_lo, (T a, T b), T(product24(a, b)))
ASTPORT_DEFINE(mul24_hi, (T a, T b), T(product24(a, b) >> 16))
ASTPORT_DEFINE(mad24_lo, (T a, T b, T c), T(product24(a, b) + c))
ASTPORT_DEFINE(mad24_hi, (T a, T b, T c), T((product24(a, b) >> 16) + c))
ASTPORT_DEFINE(sad, (T a, T b, T c), T(u64(most(a, b)) - least(a, b) + c))
ASTPORT_DEFINE(neg, (T a), T(0 - u64(a)))
ASTPORT_DEFINE(abs, (T a), a < 0 ? T(0 - u64(a)) : a)
ASTPORT_DEFINE(min, (T a, T b), least(a, b))
ASTPORT_DEFINE(max, (T a, T b), most(a, b))
// In PTX a division by zero, or one that overflows, gives some value. In C++ it must not happen.
ASTPORT_DEFINE(div, (T a, T b), b == 0 ? T(-1) : b < 0 && b == T(-1) ? T(0 - u64(a)) : T(a / b))
ASTPORT_DEFINE(rem, (T a, T b), b == 0 ? T(-1) : b < 0 && b == T(-1) ? T(0) : T(a % b))

// A chain may run through several statements, macros and functions, so each thread's flag is in shared
// memory. Where the optimiser sees the whole chain, it keeps the flag in a register.
static __shared__ bool carry_flags[1024];
ASTPORT_DEVICE_FUNCTION bool& carry_flag() { return carry_flags[thread_rank()]; }

template <class T>
ASTPORT_DEVICE_FUNCTION T add_carrying(T a, T b, bool carry_in, bool keep_carry) {
  word<T> sum;
  const bool first = __builtin_add_overflow(of(a), of(b), &sum);
  const bool second = __builtin_add_overflow(sum, word<T>(carry_in), &sum);
  if (keep_carry) carry_flag() = first | second;
  return T(sum);
}

// NVIDIA's GPUs subtract by adding the complement: after sub.cc the flag is set if there was no borrow.
ASTPORT_DEFINE(add_cc, (T a, T b), add_carrying(a, b, false, true))
ASTPORT_DEFINE(addc, (T a, T b), add_carrying(a, b, carry_flag(), false))
ASTPORT_DEFINE(addc_cc, (T a, T b), add_carrying(a, b, carry_flag(), true))
ASTPORT_DEFINE(sub_cc, (T a, T b), add_carrying(a, ~b, true, true))
ASTPORT_DEFINE(subc, (T a, T b), addc(a, ~b))
ASTPORT_DEFINE(subc_cc, (T a, T b), addc_cc(a, ~b))
ASTPORT_DEFINE(mad_lo_cc, (T a, T b, T c), add_cc(T(u64(a) * b), c))
ASTPORT_DEFINE(mad_hi_cc, (T a, T b, T c), add_cc(high_product(a, b), c))
ASTPORT_DEFINE(madc_lo, (T a, T b, T c), addc(T(u64(a) * b), c))
ASTPORT_DEFINE(madc_hi, (T a, T b, T c), addc(high_product(a, b), c))
ASTPORT_DEFINE(madc_lo_cc, (T a, T b, T c), addc_cc(T(u64(a) * b), c))
ASTPORT_DEFINE(madc_hi_cc, (T a, T b, T c), addc_cc(high_product(a, b), c))
#undef ASTPORT_DEFINE

template <class PartA, class PartB, int Shift>
ASTPORT_DEVICE_FUNCTION Register dot(u32 a, u32 b, u32 c) {
  return packed::dot<PartA, PartB>(a, b >> Shift, c);
}

// The video instructions compute without wrapping. The result then wraps, saturates, or is added to c.
enum video { vadd, vsub, vabsdiff, vavrg, vmin, vmax, vshl_clamp, vshr_clamp };

ASTPORT_DEVICE_FUNCTION s64 exactly(video which, s64 x, s64 y) {
  switch (which) {
    case vadd:
      return x + y;
    case vsub:
      return x - y;
    case vabsdiff:
      return most(x, y) - least(x, y);
    case vavrg:
      return packed::average(x, y);
    case vmin:
      return least(x, y);
    case vmax:
      return most(x, y);
    case vshl_clamp:
      return u64(x) << least<s64>(y, 32);
    default:
      return x >> least<s64>(y, 32);
  }
}

template <video Which, class Part, bool Saturate>
ASTPORT_DEVICE_FUNCTION Register video_parts(u32 a, u32 b, u32) {
  return packed::each<Part>(a, b, 0, [](int x, int y, int) {
    return Saturate ? clamp<Part>(exactly(Which, x, y)) : Part(exactly(Which, x, y));
  });
}

template <video Which, class Part>
ASTPORT_DEVICE_FUNCTION Register video_sum(u32 a, u32 b, u32 c) {
  for (unsigned i = 0; i < 4 / sizeof(Part); ++i)
    c += exactly(Which, packed::part<Part>(a, i), packed::part<Part>(b, i));
  return c;
}

template <video Which, class T, bool Saturate>
ASTPORT_DEVICE_FUNCTION Register video_word(T a, T b, u32 c = 0) {
  return Saturate ? clamp<T>(exactly(Which, a, b)) : T(exactly(Which, a, b) + c);
}

}  // namespace op

#define ASTPORT_ALL(name) ASTPORT_PTX_INTEGERS(ASTPORT_PTX_TYPED, name)
ASTPORT_ALL(add)
ASTPORT_ALL(sub)
ASTPORT_ALL(sad)
ASTPORT_ALL(min)
ASTPORT_ALL(max)
ASTPORT_ALL(div)
ASTPORT_ALL(rem)
ASTPORT_ALL(mul_lo)
ASTPORT_ALL(mul_hi)
ASTPORT_ALL(mad_lo)
ASTPORT_ALL(mad_hi)
#undef ASTPORT_ALL
ASTPORT_PTX_SIGNED(ASTPORT_PTX_TYPED, abs)
ASTPORT_PTX_SIGNED(ASTPORT_PTX_TYPED, neg)
ASTPORT_PTX_TYPED(add_sat, s32)
ASTPORT_PTX_TYPED(sub_sat, s32)

#define ASTPORT_CHAIN(name) ASTPORT_PTX_WORDS(ASTPORT_PTX_TYPED, name)
ASTPORT_CHAIN(add_cc)
ASTPORT_CHAIN(addc)
ASTPORT_CHAIN(addc_cc)
ASTPORT_CHAIN(sub_cc)
ASTPORT_CHAIN(subc)
ASTPORT_CHAIN(subc_cc)
ASTPORT_CHAIN(mad_lo_cc)
ASTPORT_CHAIN(madc_lo)
ASTPORT_CHAIN(madc_lo_cc)
ASTPORT_CHAIN(mad_hi_cc)
ASTPORT_CHAIN(madc_hi)
ASTPORT_CHAIN(madc_hi_cc)
#undef ASTPORT_CHAIN

// In the macros below, x and y are the signs of types: s or u.
#define ASTPORT_DOTS(x, y)                                      \
  ASTPORT_PTX(dp4a_##x##32_##y##32, op::dot<x##8, y##8, 0>)     \
  ASTPORT_PTX(dp2a_lo_##x##32_##y##32, op::dot<x##16, y##8, 0>) \
  ASTPORT_PTX(dp2a_hi_##x##32_##y##32, op::dot<x##16, y##8, 16>)
#define ASTPORT_VIDEO_PARTS(name, count, x, Part)                               \
  ASTPORT_PTX(name##count##_##x##32, op::video_parts<op::name, Part, false>)    \
  ASTPORT_PTX(name##count##_sat_##x##32, op::video_parts<op::name, Part, true>) \
  ASTPORT_PTX(name##count##_add_##x##32, op::video_sum<op::name, Part>)
#define ASTPORT_VIDEO_WORD(name, T)                           \
  ASTPORT_PTX(name##_##T, op::video_word<op::name, T, false>) \
  ASTPORT_PTX(name##_add_##T, op::video_word<op::name, T, false>)
#define ASTPORT_VIDEO(name, x)           \
  ASTPORT_VIDEO_PARTS(name, 2, x, x##16) \
  ASTPORT_VIDEO_PARTS(name, 4, x, x##8)  \
  ASTPORT_VIDEO_WORD(name, x##32)        \
  ASTPORT_PTX(name##_sat_##x##32, op::video_word<op::name, x##32, true>)
#define ASTPORT_OF_SIGN(x)           \
  ASTPORT_PTX_TYPED(mul_wide, x##16) \
  ASTPORT_PTX_TYPED(mul_wide, x##32) \
  ASTPORT_PTX_TYPED(mad_wide, x##16) \
  ASTPORT_PTX_TYPED(mad_wide, x##32) \
  ASTPORT_PTX_TYPED(mul24_lo, x##32) \
  ASTPORT_PTX_TYPED(mul24_hi, x##32) \
  ASTPORT_PTX_TYPED(mad24_lo, x##32) \
  ASTPORT_PTX_TYPED(mad24_hi, x##32) \
  ASTPORT_DOTS(x, s)                 \
  ASTPORT_DOTS(x, u)                 \
  ASTPORT_VIDEO(vadd, x)             \
  ASTPORT_VIDEO(vsub, x)             \
  ASTPORT_VIDEO(vabsdiff, x)         \
  ASTPORT_VIDEO(vavrg, x)            \
  ASTPORT_VIDEO(vmin, x)             \
  ASTPORT_VIDEO(vmax, x)
ASTPORT_OF_SIGN(s)
ASTPORT_OF_SIGN(u)
ASTPORT_VIDEO_WORD(vshl_clamp, u32)
ASTPORT_VIDEO_WORD(vshr_clamp, u32)
#undef ASTPORT_OF_SIGN
#undef ASTPORT_VIDEO
#undef ASTPORT_VIDEO_WORD
#undef ASTPORT_VIDEO_PARTS
#undef ASTPORT_DOTS

}  // namespace ptx
}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_PTX_INTEGER_H
