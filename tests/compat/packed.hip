#include "device/scalar_intrinsics.h"
#include "math/dpx.h"
#include "reference.h"

using namespace astport;

// Applies `op` to the parts of the words, read through memory.
template <class Part, class Op>
unsigned parts(unsigned a, unsigned b, unsigned c, Op op) {
  Part x[4 / sizeof(Part)], y[4 / sizeof(Part)], z[4 / sizeof(Part)];
  memcpy(x, &a, 4), memcpy(y, &b, 4), memcpy(z, &c, 4);
  for (size_t i = 0; i < 4 / sizeof(Part); ++i) x[i] = op(long(x[i]), long(y[i]), long(z[i]), Part());
  memcpy(&a, x, 4);
  return a;
}

template <class Part>
long limited(long x, Part) {
  return std::clamp<long>(x, std::numeric_limits<Part>::min(), std::numeric_limits<Part>::max());
}

template <class Part>
unsigned differences(unsigned a, unsigned b) {
  unsigned total = 0;
  parts<Part>(a, b, 0, [&](long x, long y, long, Part) { return total += labs(x - y); });
  return total;
}

template <class A, class B>
unsigned dot(unsigned a, unsigned b, unsigned c, int skip) {
  A x[4 / sizeof(A)];
  B y[4];
  memcpy(x, &a, 4), memcpy(y, &b, 4);
  for (size_t i = 0; i < 4 / sizeof(A); ++i) c += long(x[i]) * y[i + skip];
  return c;
}

#define EACH(Part, result) parts<Part>(a, b, c, [](long x, long y, long z, Part part) { return long(result); })
#define BOTH(sign, name, arguments, result)                        \
  CHECK(unsigned, words, name##2 arguments, EACH(sign short, result)); \
  CHECK(unsigned, words, name##4 arguments, EACH(sign char, result))
#define COMPARISON(sign, name, test) BOTH(sign, vcmp##name, (a, b), test ? -1 : 0); BOTH(sign, vset##name, (a, b), test)
#define THREE(name, result)                                                              \
  CHECK(unsigned, words, name##_s32(a, b, c), EACH(int, result));                        \
  CHECK(unsigned, words, name##_u32(a, b, c), EACH(unsigned, result));                   \
  CHECK(unsigned, words, name##_s16x2(a, b, c), EACH(short, result));                    \
  CHECK(unsigned, words, name##_u16x2(a, b, c), EACH(unsigned short, result));           \
  CHECK(unsigned, words, name##_s32_relu(a, b, c), EACH(int, std::max(result, 0l)));     \
  CHECK(unsigned, words, name##_s16x2_relu(a, b, c), EACH(short, std::max(result, 0l)))

__device__ Bits chosen_halves(unsigned a, unsigned b) {
  bool high, low;
  const Bits value = vibmax_s16x2(a, b, &high, &low);
  return value << 2 | high << 1 | low;
}

int main() {
  std::mt19937 random(2);
  const unsigned char edges[] = {0, 1, 0x7f, 0x80, 0x81, 0xff};
  Inputs pool;
  for (int i = 0; i < 600; ++i) {
    unsigned word = 0;
    for (int byte = 0; byte < 4; ++byte) word = word << 8 | (i < 300 ? edges[random() % 6] : random() % 256);
    pool.push_back(word);
  }
  const Inputs words = triples(pool);

  BOTH(signed, vabs, (a), labs(x));
  BOTH(signed, vabsss, (a), limited(labs(x), part));
  BOTH(signed, vneg, (a), -x);
  BOTH(signed, vnegss, (a), limited(-x, part));
  BOTH(signed, vadd, (a, b), x + y);
  BOTH(signed, vsub, (a, b), x - y);
  BOTH(signed, vaddss, (a, b), limited(x + y, part));
  BOTH(unsigned, vaddus, (a, b), limited(x + y, part));
  BOTH(signed, vsubss, (a, b), limited(x - y, part));
  BOTH(unsigned, vsubus, (a, b), limited(x - y, part));
  BOTH(signed, vabsdiffs, (a, b), labs(x - y));
  BOTH(unsigned, vabsdiffu, (a, b), labs(x - y));
  BOTH(signed, vavgs, (a, b), lround((x + y) / 2.0));
  BOTH(unsigned, vavgu, (a, b), lround((x + y) / 2.0));
  BOTH(unsigned, vhaddu, (a, b), floor((x + y) / 2.0));
  BOTH(signed, vmaxs, (a, b), std::max(x, y));
  BOTH(unsigned, vmaxu, (a, b), std::max(x, y));
  BOTH(signed, vmins, (a, b), std::min(x, y));
  BOTH(unsigned, vminu, (a, b), std::min(x, y));
  COMPARISON(signed, eq, x == y);
  COMPARISON(signed, ne, x != y);
  COMPARISON(signed, ges, x >= y);
  COMPARISON(unsigned, geu, x >= y);
  COMPARISON(signed, gts, x > y);
  COMPARISON(unsigned, gtu, x > y);
  COMPARISON(signed, les, x <= y);
  COMPARISON(unsigned, leu, x <= y);
  COMPARISON(signed, lts, x < y);
  COMPARISON(unsigned, ltu, x < y);
  CHECK(unsigned, words, vsads2(a, b), differences<short>(a, b));
  CHECK(unsigned, words, vsadu2(a, b), differences<unsigned short>(a, b));
  CHECK(unsigned, words, vsads4(a, b), differences<signed char>(a, b));
  CHECK(unsigned, words, vsadu4(a, b), differences<unsigned char>(a, b));

  CHECK(int, words, dp4a(a, b, c), (dot<int8_t, int8_t>(a, b, c, 0)));
  CHECK(unsigned, words, dp4a(a, b, c), (dot<uint8_t, uint8_t>(a, b, c, 0)));
  CHECK(int, words, dp4a(from_bits<char4>(a), from_bits<char4>(b), c), (dot<int8_t, int8_t>(a, b, c, 0)));
  CHECK(int, words, dp2a_lo(a, b, c), (dot<int16_t, int8_t>(a, b, c, 0)));
  CHECK(int, words, dp2a_hi(a, b, c), (dot<int16_t, int8_t>(a, b, c, 2)));
  CHECK(unsigned, words, dp2a_hi(a, b, c), (dot<uint16_t, uint8_t>(a, b, c, 2)));

  THREE(vimax3, std::max({x, y, z}));
  THREE(vimin3, std::min({x, y, z}));
  THREE(viaddmax, std::max<long>(decltype(part)(x + y), z));
  THREE(viaddmin, std::min<long>(decltype(part)(x + y), z));
  CHECK(unsigned, words, vimin_s16x2_relu(a, b), EACH(short, std::max(std::min(x, y), 0l)));
  CHECK(unsigned, words, chosen_halves(a, b),
        Bits(EACH(short, std::max(x, y))) << 2 | (short(a >> 16) >= short(b >> 16)) << 1 | (short(a) >= short(b)));

  CHECK(unsigned, words, popc(a) - popc(b) < 0, __builtin_popcount(a) < __builtin_popcount(b));
  CHECK(unsigned, words, Bits(astport::umul24(a, b)), Bits((a & 0xffffff) * (b & 0xffffff)));
  CHECK(unsigned, words, Bits(fns(a, 0, 1)), Bits(a ? __builtin_ctz(a) : ~0u));
  return report();
}
