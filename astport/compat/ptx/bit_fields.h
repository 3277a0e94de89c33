// PTX's shifts, bit fields, three-input logic and byte permutations. See ptx/register.h.
#ifndef ASTPORT_PTX_BITS_H
#define ASTPORT_PTX_BITS_H

#include "register.h"

#ifdef __HIPCC__

namespace astport {
namespace ptx {
namespace op {

// A shift by the width or more shifts every bit out.
template <class Type>
ASTPORT_DEVICE_FUNCTION Type left(Type a, u32 count) {
  return count < width<Type> ? Type(u64(a) << count) : Type(0);
}
template <class Type>
ASTPORT_DEVICE_FUNCTION Type right(Type a, u32 count) {
  return count < width<Type> ? Type(a >> count) : Type(a < 0 ? -1 : 0);
}
template <class Type>
ASTPORT_DEVICE_FUNCTION Type low_bits(u32 count) {
  return Type(~left(Type(-1), count));
}
template <class Type>
ASTPORT_DEVICE_FUNCTION u32 leading_zeros(Type a) {
  return a == 0 ? width<Type> : sizeof(Type) == 8 ? __builtin_clzll(a) : __builtin_clz(a);
}

// The lowest `length` bits, extended as Type's sign asks.
template <class Type>
ASTPORT_DEVICE_FUNCTION Type extend(Type a, u32 length) {
  const u32 rest = width<Type> - least(length, width<Type>);
  return right(left(a, rest), rest);
}

template <class Type>
ASTPORT_DEVICE_FUNCTION Type merge(Type mask, Type where_set, Type where_clear) {
  return (where_set & mask) | (where_clear & ~mask);
}

#define ASTPORT_DEFINE(name, parameters, result)     \
  template <class Type>                              \
  ASTPORT_DEVICE_FUNCTION Register name parameters { \
    return result;                                   \
  }
ASTPORT_DEFINE(shl, (Type a, u32 count), left(a, count))
ASTPORT_DEFINE(shr, (Type a, u32 count), right(a, count))
ASTPORT_DEFINE(cnot, (Type a), Type(a == 0))
ASTPORT_DEFINE(popc, (Type a), __builtin_popcountll(a))
ASTPORT_DEFINE(clz, (Type a), leading_zeros(a))
ASTPORT_DEFINE(brev, (Type a), Type(sizeof(Type) == 8 ? __builtin_bitreverse64(a) : __builtin_bitreverse32(a)))
ASTPORT_DEFINE(bfind, (Type a), width<Type> - 1 - leading_zeros(a < 0 ? ~a : a))
ASTPORT_DEFINE(bfind_shiftamt, (Type a), (a < 0 ? ~a : a) == 0 ? ~0u : leading_zeros(a < 0 ? ~a : a))
ASTPORT_DEFINE(bfe, (Type a, u8 start, u8 length), extend(right(a, start), length))
ASTPORT_DEFINE(bfi, (Type field, Type a, u8 start, u8 length),
               merge(left(low_bits<Type>(length), start), left(field, start), a))
ASTPORT_DEFINE(szext_clamp, (Type a, u32 length), extend(a, length))
ASTPORT_DEFINE(szext_wrap, (Type a, u32 length), extend(a, length % 32))
ASTPORT_DEFINE(bmsk_clamp, (u32 start, u32 length), left(low_bits<Type>(length), start))
ASTPORT_DEFINE(bmsk_wrap, (u32 start, u32 length), left(low_bits<Type>(length % 32), start % 32))
ASTPORT_DEFINE(shf_l_wrap, (Type low, Type high, u32 count), __funnelshift_l(low, high, count))
ASTPORT_DEFINE(shf_l_clamp, (Type low, Type high, u32 count), __funnelshift_lc(low, high, count))
ASTPORT_DEFINE(shf_r_wrap, (Type low, Type high, u32 count), __funnelshift_r(low, high, count))
ASTPORT_DEFINE(shf_r_clamp, (Type low, Type high, u32 count), __funnelshift_rc(low, high, count))
ASTPORT_DEFINE(fns, (Type mask, u32 base, s32 offset), __fns32(mask, base, offset))

// Bit 4a + 2b + c of the table is the result for the bits a, b and c.
template <class Type>
ASTPORT_DEVICE_FUNCTION Register lop3(Type a, Type b, Type c, u8 table) {
  const auto entry = [=](int index) { return table >> index & 1 ? ~Type(0) : Type(0); };
  const auto by_c = [=](int index) { return merge(c, entry(index + 1), entry(index)); };
  return merge(a, merge(b, by_c(6), by_c(4)), merge(b, by_c(2), by_c(0)));
}

// Each nibble picks a byte of b:a. With its top bit set, it takes only that byte's sign, eight times.
template <class Type>
ASTPORT_DEVICE_FUNCTION Register prmt(Type a, Type b, u32 selector) {
  u32 picks = 0, signs = 0;
  for (int i = 0; i < 4; ++i) {
    picks |= (selector >> 4 * i & 7) << 8 * i;
    signs |= (selector >> (4 * i + 3) & 1) * 0xff << 8 * i;
  }
  const u32 bytes = __builtin_amdgcn_perm(b, a, picks);
  return merge(signs, (bytes >> 7 & 0x01010101) * 0xff, bytes);
}

// A named mode is four selectors, of which the low two bits of the operand choose one.
#define ASTPORT_MODE(name, selectors) \
  ASTPORT_DEFINE(prmt_##name, (Type a, Type b, u32 which), prmt(a, b, u16(selectors >> which % 4 * 16)))
ASTPORT_MODE(f4e, 0x6543'5432'4321'3210ull)
ASTPORT_MODE(b4e, 0x0123'7012'6701'5670ull)
ASTPORT_MODE(rc8, 0x3333'2222'1111'0000ull)
ASTPORT_MODE(ecl, 0x3333'3222'3211'3210ull)
ASTPORT_MODE(ecr, 0x3210'2210'1110'0000ull)
ASTPORT_MODE(rc16, 0x3232'1010'3232'1010ull)
#undef ASTPORT_MODE
#undef ASTPORT_DEFINE

}  // namespace op

ASTPORT_PTX_BITS(ASTPORT_PTX_TYPED, shl)
ASTPORT_PTX_BITS(ASTPORT_PTX_TYPED, shr)
ASTPORT_PTX_INTEGERS(ASTPORT_PTX_TYPED, shr)
ASTPORT_PTX_BITS(ASTPORT_PTX_TYPED, cnot)
ASTPORT_PTX_WORDS(ASTPORT_PTX_TYPED, bfe)
ASTPORT_PTX_WORDS(ASTPORT_PTX_TYPED, bfind)
ASTPORT_PTX_WORDS(ASTPORT_PTX_TYPED, bfind_shiftamt)
ASTPORT_PTX_TYPED(szext_clamp, s32)
ASTPORT_PTX_TYPED(szext_clamp, u32)
ASTPORT_PTX_TYPED(szext_wrap, s32)
ASTPORT_PTX_TYPED(szext_wrap, u32)

#define ASTPORT_B32(name) ASTPORT_PTX_TYPED(name, b32)
#define ASTPORT_B32_B64(name) \
  ASTPORT_B32(name)           \
  ASTPORT_PTX_TYPED(name, b64)
ASTPORT_B32_B64(popc)
ASTPORT_B32_B64(clz)
ASTPORT_B32_B64(brev)
ASTPORT_B32_B64(bfi)
ASTPORT_B32(bmsk_clamp)
ASTPORT_B32(bmsk_wrap)
ASTPORT_B32(fns)
ASTPORT_B32(lop3)
ASTPORT_B32(shf_l_wrap)
ASTPORT_B32(shf_l_clamp)
ASTPORT_B32(shf_r_wrap)
ASTPORT_B32(shf_r_clamp)
ASTPORT_B32(prmt)
ASTPORT_B32(prmt_f4e)
ASTPORT_B32(prmt_b4e)
ASTPORT_B32(prmt_rc8)
ASTPORT_B32(prmt_ecl)
ASTPORT_B32(prmt_ecr)
ASTPORT_B32(prmt_rc16)
#undef ASTPORT_B32_B64
#undef ASTPORT_B32

}  // namespace ptx
}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_PTX_BITS_H
