// What the sweep has no reference for: conversions that NVIDIA's headers lack on a host, and the host's math.
#include "half/bfloat16_conversions.h"
#include "half/conversions.h"
#include "math/host_and_float_overloads.h"
#include "reference.h"

using namespace astport;
using Real = long double;  // It holds every input exactly.

// A 16-bit format, as the list of its values from 0 up. The last stands in the place of infinity.
struct Format {
  std::vector<Real> values;

  explicit Format(int digits) {
    const int exponents = 1 << (15 - digits), bias = exponents / 2 - 1;
    for (int bits = 0; bits <= (exponents - 1) << digits; ++bits) {
      const int exponent = bits >> digits, fraction = bits % (1 << digits);
      values.push_back(ldexpl(fraction + (exponent ? 1 << digits : 0), std::max(exponent, 1) - bias - digits));
    }
  }

  Real value(Bits bits) const {
    const size_t index = bits & 0x7fff, last = values.size() - 1;
    return (bits & 0x8000 ? -1 : 1) * (index > last ? NAN : index == last ? INFINITY : values[index]);
  }

  bool rounds(Real x, rounding mode, Bits got) const {
    if (std::isnan(x)) return std::isnan(value(got));
    const size_t last = values.size() - 1;
    size_t index = std::upper_bound(values.begin(), values.end() - 1, fabsl(x)) - values.begin() - 1;
    const Real below = fabsl(x) - values[index], above = values[index + 1] - fabsl(x);
    const bool away = mode == rn ? below > above || (below == above && index % 2) : mode == (x < 0 ? rd : ru);
    index = std::isinf(x) ? last : index + (below > 0 && away);
    return (got & 0xffff) == (index | (std::signbit(x) ? 0x8000 : 0));
  }
};
const Format half_format(10), bfloat16_format(7);

template <class Integer>
Integer whole(Real x, rounding mode) {
  if (std::isnan(x)) return sizeof(Integer) == 8 ? 1ull << 63 : 0;
  x = mode == rn ? rintl(x) : mode == rz ? truncl(x) : mode == rd ? floorl(x) : ceill(x);
  return std::clamp<Real>(x, std::numeric_limits<Integer>::min(), std::numeric_limits<Integer>::max());
}

Inputs integers() {
  std::mt19937_64 random(4);
  Inputs pool = {0, 1, ~0ull, 1ull << 63, ~0ull >> 1, 1u << 31, ~0u >> 1, 65519, 65520, 2049, 257, (257ull << 40) + 1};
  while (pool.size() < 600) pool.push_back((long long)random() >> random() % 64);
  return triples(pool);
}

Inputs narrow_pairs() {
  std::mt19937 random(5);
  const unsigned edges[] = {0, 0x8000, 0x3c00, 0x3f80, 0x7c00, 0xfc00, 0x7f80, 0xff80, 0x7fff, 0x3e00, 0x4100, 0xc020};
  Inputs pool;
  for (int i = 0; i < 1000; ++i) pool.push_back(i < 100 ? edges[random() % 12] << 16 | edges[i % 12] : random());
  return triples(pool);
}

#define IN_EACH_MODE(check, ...) check(rn, __VA_ARGS__); check(rz, __VA_ARGS__); check(rd, __VA_ARGS__); check(ru, __VA_ARGS__)
#define TO_NARROW(mode, name, From, label, inputs) \
  CHECK_THAT(From, inputs, label##2##name##_##mode(a), name##_format.rounds(a, mode, got))
#define TO_INTEGER(mode, name, T, To, label) CHECK(T, pairs, name##2##label##_##mode(a), whole<To>(name##_format.value(x), mode))
#define FORMAT(name, T)                                                \
  IN_EACH_MODE(TO_NARROW, name, int, int, integers_in);                \
  IN_EACH_MODE(TO_NARROW, name, long long, ll, integers_in);           \
  IN_EACH_MODE(TO_NARROW, name, unsigned long long, ull, integers_in); \
  IN_EACH_MODE(TO_INTEGER, name, T, short, short);                     \
  IN_EACH_MODE(TO_INTEGER, name, T, unsigned, uint);                   \
  IN_EACH_MODE(TO_INTEGER, name, T, long long, ll)

bool near(double got, double wanted) { return got == wanted || fabs(got - wanted) <= 2e-15 * fabs(wanted); }

// AMD's device library is the reference for the host's forms.
#define AS_ON_DEVICE(inputs, name) CHECK_THAT(double, inputs, name(a), near(name(a), from_bits<double>(got)))

void host_math() {
  Inputs unit, wide;
  for (double x : {0., 1e-300, 1e-17, 1e-5, .1, .25, .4999, .5, .75, .99, 1 - 1e-15, 1.}) unit.insert(unit.end(), 3, to_bits(x));
  for (double x : {-3.3, -1., -.5, .1, 1.5, 2., 7.25, 26., 99., 101., 1e9 + .25}) wide.insert(wide.end(), 3, to_bits(x));
  AS_ON_DEVICE(unit, rsqrt);
  AS_ON_DEVICE(unit, erfinv);
  AS_ON_DEVICE(unit, erfcinv);
  AS_ON_DEVICE(unit, normcdfinv);
  AS_ON_DEVICE(wide, rcbrt);
  AS_ON_DEVICE(wide, sinpi);
  AS_ON_DEVICE(wide, cospi);
  AS_ON_DEVICE(wide, erfcx);
  AS_ON_DEVICE(wide, normcdf);
  float sine, cosine;
  sincospi(.5f, &sine, &cosine);
  EXPECT(sine == 1 && cosine == 0 && rsqrtf(4) == .5f && std::isnan(erfinv(2.)));
  static_assert(std::is_same_v<decltype(rsqrt(4.f)), float> && std::is_same_v<decltype(rsqrt(4)), double>);
}

int main() {
  const Inputs integers_in = integers(), pairs = narrow_pairs();
  FORMAT(half, __half);
  FORMAT(bfloat16, __hip_bfloat16);
  host_math();
  return report();
}
