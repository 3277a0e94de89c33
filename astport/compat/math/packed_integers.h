// CUDA's intrinsics on the four bytes or two halfwords of a 32-bit word: __vadd4, __dp4a and their kin.
#ifndef ASTPORT_PACKED_H
#define ASTPORT_PACKED_H

#include "bit_casts.h"

namespace astport {
namespace packed {

using namespace bits;

template <class Part>
ASTPORT_FUNCTION int part(u32 whole, unsigned index) {
  return static_cast<Part>(whole >> index * width<Part>);
}

// Applies `op` to the parts of three words, place by place. Each result wraps to the size of a part.
template <class Part, class Op>
ASTPORT_FUNCTION u32 each(u32 a, u32 b, u32 c, Op op) {
  u32 result = 0;
  for (unsigned i = 0; i < 4 / sizeof(Part); ++i)
    result |= u32(word<Part>(op(part<Part>(a, i), part<Part>(b, i), part<Part>(c, i)))) << i * width<Part>;
  return result;
}

template <class Part>
ASTPORT_FUNCTION u32 sum(u32 whole) {
  u32 total = 0;
  for (unsigned i = 0; i < 4 / sizeof(Part); ++i) total += part<Part>(whole, i);
  return total;
}

// Adds to c the products of the parts of a with as many parts of b. The sum wraps.
template <class PartA, class PartB>
ASTPORT_FUNCTION u32 dot(u32 a, u32 b, u32 c) {
#ifdef __HIP_DEVICE_COMPILE__
  constexpr bool signed_bytes = std::is_same<PartA, s8>::value && std::is_same<PartB, s8>::value;
  constexpr bool unsigned_bytes = std::is_same<PartA, u8>::value && std::is_same<PartB, u8>::value;
#if __has_builtin(__builtin_amdgcn_sdot4)
  if (signed_bytes) return __builtin_amdgcn_sdot4(a, b, c, false);
#elif __has_builtin(__builtin_amdgcn_sudot4)
  if (signed_bytes) return __builtin_amdgcn_sudot4(true, a, true, b, c, false);
#endif
#if __has_builtin(__builtin_amdgcn_udot4)
  if (unsigned_bytes) return __builtin_amdgcn_udot4(a, b, c, false);
#endif
#endif
  for (unsigned i = 0; i < 4 / sizeof(PartA); ++i) c += part<PartA>(a, i) * part<PartB>(b, i);
  return c;
}

ASTPORT_FUNCTION int magnitude(int x) { return x < 0 ? -x : x; }

// Half the sum, with a tie rounded away from zero.
ASTPORT_FUNCTION int average(int x, int y) { return (x + y + (x + y >= 0)) >> 1; }

}  // namespace packed

// Each row below defines name2, on halfwords, and name4, on bytes. Its sign is s or u. In its result,
// x and y are the parts of the arguments, and Part is their type.
#define ASTPORT_PARTS(name, Type, parameters, second, result)                                        \
  ASTPORT_FUNCTION unsigned name parameters {                                                        \
    using namespace packed;                                                                          \
    using Part = Type;                                                                               \
    return each<Part>(a, second, 0, [](int x, int y, int) { return static_cast<void>(y), result; }); \
  }
#define ASTPORT_UNARY(name, sign, result)                   \
  ASTPORT_PARTS(name##2, sign##16, (unsigned a), 0, result) \
  ASTPORT_PARTS(name##4, sign##8, (unsigned a), 0, result)
#define ASTPORT_BINARY(name, sign, result)                              \
  ASTPORT_PARTS(name##2, sign##16, (unsigned a, unsigned b), b, result) \
  ASTPORT_PARTS(name##4, sign##8, (unsigned a, unsigned b), b, result)
// Where the test holds, vcmp gives a part of all ones and vset gives 1.
#define ASTPORT_COMPARE(name, sign, test)   \
  ASTPORT_BINARY(vcmp##name, sign, -(test)) \
  ASTPORT_BINARY(vset##name, sign, +(test))

ASTPORT_UNARY(vabs, s, magnitude(x))
ASTPORT_UNARY(vabsss, s, clamp<Part>(magnitude(x)))
ASTPORT_UNARY(vneg, s, -x)
ASTPORT_UNARY(vnegss, s, clamp<Part>(-x))
ASTPORT_BINARY(vadd, u, x + y)
ASTPORT_BINARY(vaddss, s, clamp<Part>(x + y))
ASTPORT_BINARY(vaddus, u, clamp<Part>(x + y))
ASTPORT_BINARY(vsub, u, x - y)
ASTPORT_BINARY(vsubss, s, clamp<Part>(x - y))
ASTPORT_BINARY(vsubus, u, clamp<Part>(x - y))
ASTPORT_BINARY(vabsdiffs, s, magnitude(x - y))
ASTPORT_BINARY(vabsdiffu, u, magnitude(x - y))
ASTPORT_BINARY(vavgs, s, average(x, y))
ASTPORT_BINARY(vavgu, u, average(x, y))
ASTPORT_BINARY(vhaddu, u, (x + y) / 2)
ASTPORT_BINARY(vmaxs, s, most(x, y))
ASTPORT_BINARY(vmaxu, u, most(x, y))
ASTPORT_BINARY(vmins, s, least(x, y))
ASTPORT_BINARY(vminu, u, least(x, y))
ASTPORT_COMPARE(eq, u, x == y)
ASTPORT_COMPARE(ne, u, x != y)
ASTPORT_COMPARE(ges, s, x >= y)
ASTPORT_COMPARE(geu, u, x >= y)
ASTPORT_COMPARE(gts, s, x > y)
ASTPORT_COMPARE(gtu, u, x > y)
ASTPORT_COMPARE(les, s, x <= y)
ASTPORT_COMPARE(leu, u, x <= y)
ASTPORT_COMPARE(lts, s, x < y)
ASTPORT_COMPARE(ltu, u, x < y)

#undef ASTPORT_COMPARE
#undef ASTPORT_BINARY
#undef ASTPORT_UNARY
#undef ASTPORT_PARTS

ASTPORT_FUNCTION unsigned vsads2(unsigned a, unsigned b) { return packed::sum<bits::u16>(vabsdiffs2(a, b)); }
ASTPORT_FUNCTION unsigned vsadu2(unsigned a, unsigned b) { return packed::sum<bits::u16>(vabsdiffu2(a, b)); }
ASTPORT_FUNCTION unsigned vsads4(unsigned a, unsigned b) { return packed::sum<bits::u8>(vabsdiffs4(a, b)); }
ASTPORT_FUNCTION unsigned vsadu4(unsigned a, unsigned b) { return packed::sum<bits::u8>(vabsdiffu4(a, b)); }

#ifdef __HIPCC__
// A dot product takes its parts as words or as vectors.
#define ASTPORT_DOT(name, Word, PartA, VectorA, PartB, VectorB, shift) \
  ASTPORT_FUNCTION Word name(Word a, Word b, Word c) {                 \
    return packed::dot<bits::PartA, bits::PartB>(a, b >> shift, c);    \
  }                                                                    \
  ASTPORT_FUNCTION Word name(VectorA a, VectorB b, Word c) {           \
    return name(bits::cast<Word>(a), bits::cast<Word>(b), c);          \
  }
ASTPORT_DOT(dp4a, int, s8, char4, s8, char4, 0)
ASTPORT_DOT(dp4a, unsigned, u8, uchar4, u8, uchar4, 0)
ASTPORT_DOT(dp2a_lo, int, s16, short2, s8, char4, 0)
ASTPORT_DOT(dp2a_lo, unsigned, u16, ushort2, u8, uchar4, 0)
ASTPORT_DOT(dp2a_hi, int, s16, short2, s8, char4, 16)
ASTPORT_DOT(dp2a_hi, unsigned, u16, ushort2, u8, uchar4, 16)
#undef ASTPORT_DOT
#endif

}  // namespace astport

#endif  // ASTPORT_PACKED_H
