// PTX's integer arithmetic, with carry chains and the video instructions. See ptx/register.h.
#ifndef ASTPORT_PTX_INTEGER_H
#define ASTPORT_PTX_INTEGER_H

#include "../math/packed_integers.h"
#include "register.h"

#ifdef __HIPCC__

namespace astport {
namespace ptx {
namespace op {

template <class Type>
using wide =
    either<std::is_signed<Type>::value, either<sizeof(Type) == 2, s32, either<sizeof(Type) == 4, s64, __int128>>,
           either<sizeof(Type) == 2, u32, either<sizeof(Type) == 4, u64, unsigned __int128>>>;

template <class Type>
ASTPORT_DEVICE_FUNCTION Type high_product(Type a, Type b) {
  return Type(wide<Type>(a) * b >> width<Type>);
}

// The 48-bit product of the low 24 bits.
template <class Type>
ASTPORT_DEVICE_FUNCTION u64 product24(Type a, Type b) {
  return wide<Type>(Type(u32(a) << 8) >> 8) * (Type(u32(b) << 8) >> 8);
}

// Sums are taken in u64, where they wrap.
#define ASTPORT_DEFINE(name, parameters, result)     \
  template <class Type>                              \
  ASTPORT_DEVICE_FUNCTION Register name parameters { \
    return result;                                   \
  }
ASTPORT_DEFINE(add, (Type a, Type b), Type(u64(a) + b))
ASTPORT_DEFINE(sub, (Type a, Type b), Type(u64(a) - b))
ASTPORT_DEFINE(add_sat, (Type a, Type b), clamp<Type>(s64(a) + b))
ASTPORT_DEFINE(sub_sat, (Type a, Type b), clamp<Type>(s64(a) - b))
ASTPORT_DEFINE(mul_lo, (Type a, Type b), Type(u64(a) * b))
ASTPORT_DEFINE(mul_hi, (Type a, Type b), high_product(a, b))
ASTPORT_DEFINE(mul_wide, (Type a, Type b), wide<Type>(a) * b)
ASTPORT_DEFINE(mad_lo, (Type a, Type b, Type c), Type(u64(a) * b + c))
ASTPORT_DEFINE(mad_hi, (Type a, Type b, Type c), Type(u64(high_product(a, b)) + c))
ASTPORT_DEFINE(mad_wide, (Type a, Type b, wide<Type> c), wide<Type>(u64(a) * b + c))
ASTPORT_DEFINE(mul24_lo, (Type a, Type b), Type(product24(a, b)))
ASTPORT_DEFINE(mul24_hi, (Type a, Type b), Type(product24(a, b) >> 16))
ASTPORT_DEFINE(mad24_lo, (Type a, Type b, Type c), Type(product24(a, b) + c))
ASTPORT_DEFINE(mad24_hi, (Type a, Type b, Type c), Type((product24(a, b) >> 16) + c))
ASTPORT_DEFINE(sad, (Type a, Type b, Type c), Type(u64(most(a, b)) - least(a, b) + c))
ASTPORT_DEFINE(neg, (Type a), Type(0 - u64(a)))
ASTPORT_DEFINE(abs, (Type a), a < 0 ? Type(0 - u64(a)) : a)
ASTPORT_DEFINE(min, (Type a, Type b), least(a, b))
ASTPORT_DEFINE(max, (Type a, Type b), most(a, b))
// In PTX a division by zero, or one that overflows, gives some value. In C++ it must not happen.
ASTPORT_DEFINE(div, (Type a, Type b), b == 0 ? Type(-1) : b < 0 && b == Type(-1) ? Type(0 - u64(a)) : Type(a / b))
ASTPORT_DEFINE(rem, (Type a, Type b), b == 0 ? Type(-1) : b < 0 && b == Type(-1) ? Type(0) : Type(a % b))

// A chain may run through several statements, macros and functions, so each thread's flag is in shared
// memory. Where the optimiser sees the whole chain, it keeps the flag in a register.
static __shared__ bool carry_flags[1024];
ASTPORT_DEVICE_FUNCTION bool& carry_flag() { return carry_flags[thread_rank()]; }

template <class Type>
ASTPORT_DEVICE_FUNCTION Type add_carrying(Type a, Type b, bool carry_in, bool keep_carry) {
  word<Type> sum;
  const bool first = __builtin_add_overflow(of(a), of(b), &sum);
  const bool second = __builtin_add_overflow(sum, word<Type>(carry_in), &sum);
  if (keep_carry) carry_flag() = first | second;
  return Type(sum);
}

// NVIDIA's GPUs subtract by adding the complement: after sub.cc the flag is set if there was no borrow.
ASTPORT_DEFINE(add_cc, (Type a, Type b), add_carrying(a, b, false, true))
ASTPORT_DEFINE(addc, (Type a, Type b), add_carrying(a, b, carry_flag(), false))
ASTPORT_DEFINE(addc_cc, (Type a, Type b), add_carrying(a, b, carry_flag(), true))
ASTPORT_DEFINE(sub_cc, (Type a, Type b), add_carrying(a, ~b, true, true))
ASTPORT_DEFINE(subc, (Type a, Type b), addc(a, ~b))
ASTPORT_DEFINE(subc_cc, (Type a, Type b), addc_cc(a, ~b))
ASTPORT_DEFINE(mad_lo_cc, (Type a, Type b, Type c), add_cc(Type(u64(a) * b), c))
ASTPORT_DEFINE(mad_hi_cc, (Type a, Type b, Type c), add_cc(high_product(a, b), c))
ASTPORT_DEFINE(madc_lo, (Type a, Type b, Type c), addc(Type(u64(a) * b), c))
ASTPORT_DEFINE(madc_hi, (Type a, Type b, Type c), addc(high_product(a, b), c))
ASTPORT_DEFINE(madc_lo_cc, (Type a, Type b, Type c), addc_cc(Type(u64(a) * b), c))
ASTPORT_DEFINE(madc_hi_cc, (Type a, Type b, Type c), addc_cc(high_product(a, b), c))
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

template <video Which, class Type, bool Saturate>
ASTPORT_DEVICE_FUNCTION Register video_word(Type a, Type b, u32 c = 0) {
  return Saturate ? clamp<Type>(exactly(Which, a, b)) : Type(exactly(Which, a, b) + c);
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
#define ASTPORT_VIDEO_WORD(name, Type)                        \
  ASTPORT_PTX(name##_##Type, op::video_word<op::name, Type, false>) \
  ASTPORT_PTX(name##_add_##Type, op::video_word<op::name, Type, false>)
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
