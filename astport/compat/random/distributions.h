// cuRAND's distributions. Each takes as many bits from its generator as cuRAND's does, and scales them alike.
#ifndef ASTPORT_RANDOM_DISTRIBUTIONS_H
#define ASTPORT_RANDOM_DISTRIBUTIONS_H

#include "generators.h"

#ifdef __HIPCC__
#include <math.h>

#include <type_traits>

namespace astport {
namespace random_detail {

constexpr double per_2_32 = 1.0 / (1ull << 32), per_2_53 = 1.0 / (1ull << 53);
constexpr double pi = 3.14159265358979323846, root_2 = 1.41421356237309504880;

// The middle of the interval that the bits stand for. A float rounds the last ones up to 1.
ASTPORT_RANDOM_FUNCTION float to_float(unsigned bits) { return (float(bits) + 0.5f) * float(per_2_32); }
ASTPORT_RANDOM_FUNCTION float to_float(unsigned long long bits) { return to_float(unsigned(bits >> 32)); }
ASTPORT_RANDOM_FUNCTION double from_53_bits(unsigned long long bits) { return (bits + 0.5) * per_2_53; }
ASTPORT_RANDOM_FUNCTION double to_double(unsigned low, unsigned high) {
  return from_53_bits(low ^ static_cast<unsigned long long>(high) << 21);
}
ASTPORT_RANDOM_FUNCTION double to_double(unsigned long long bits) { return from_53_bits(bits >> 11); }
ASTPORT_RANDOM_FUNCTION double to_double(unsigned bits) { return (bits + 1.0) * per_2_32; }

template <class State>
ASTPORT_RANDOM_FUNCTION double from_two_draws(State* state) {
  const unsigned low = astrand(state);
  return to_double(low, astrand(state));
}
ASTPORT_RANDOM_FUNCTION double from_two_draws(astrandStateMRG32k3a* state) {
  return mrg(state).next() * ROCRAND_MRG32K3A_NORM_DOUBLE;  // which has one draw, and uses it unscaled
}

// Box and Muller's two normal numbers, from two uniform ones.
ASTPORT_RANDOM_FUNCTION float2 box_muller(float size, float turn) {
  const float radius = sqrtf(-2 * logf(size)), angle = turn * float(2 * pi);
#ifdef __HIP_DEVICE_COMPILE__
  return make_float2(radius * __sinf(angle), radius * __cosf(angle));
#else
  return make_float2(radius * sinf(angle), radius * cosf(angle));
#endif
}
ASTPORT_RANDOM_FUNCTION double2 box_muller(double size, double turn) {
  const double radius = sqrt(-2 * log(size));
#ifdef __HIP_DEVICE_COMPILE__
  return make_double2(radius * sinpi(2 * turn), radius * cospi(2 * turn));
#else
  return make_double2(radius * sin(2 * pi * turn), radius * cos(2 * pi * turn));
#endif
}

// The normal number at the quantile that the bits stand for. The upper half is mirrored, to keep its precision.
template <int Width, class Word>
ASTPORT_RANDOM_FUNCTION Word nearer_tail(Word bits) {
  return bits > Word(1) << (Width - 1) ? ~bits & ~Word(0) >> (8 * sizeof(Word) - Width) : bits;
}
template <class Word>
__device__ float quantile(Word all_bits) {
  const unsigned bits = all_bits >> (8 * sizeof(Word) - 32), tail = nearer_tail<32>(bits);
  return float(tail == bits ? -root_2 : root_2) * erfcinvf(2 * to_float(tail));
}
template <class Word>
__device__ double quantile_double(Word all_bits) {
  constexpr int width = sizeof(Word) == 4 ? 32 : 53;
  const Word bits = all_bits >> (8 * sizeof(Word) - width), tail = nearer_tail<width>(bits);
  return (tail == bits ? -root_2 : root_2) * erfcinv(2 * (tail + 0.5) / (1ull << width));
}

ASTPORT_RANDOM_FUNCTION float log_normal(float normal, float mean, float deviation) {
  return expf(mean + deviation * normal);
}
ASTPORT_RANDOM_FUNCTION double log_normal(double normal, double mean, double deviation) {
  return exp(mean + deviation * normal);
}
template <class Real, unsigned Count>
ASTPORT_RANDOM_FUNCTION HIP_vector_type<Real, Count> log_normal(HIP_vector_type<Real, Count> normals, Real mean,
                                                                Real deviation) {
  Real each[Count];
  __builtin_memcpy(each, &normals, sizeof each);
  for (Real& number : each) number = log_normal(number, mean, deviation);
  __builtin_memcpy(static_cast<void*>(&normals), each, sizeof each);
  return normals;
}

enum spare_kind { no_spare, normal_spare, log_normal_spare };

// The spare number if it is of this kind. Else the first of a new pair, whose second becomes the spare.
template <class Real, class Pair>
ASTPORT_RANDOM_FUNCTION Real one_of_pair(int& held, Real& spare, spare_kind wanted, Pair draw) {
  if (held == wanted) {
    held = no_spare;
    return spare;
  }
  const auto pair = draw();
  held = wanted;
  spare = pair.y;
  return pair.x;
}

// How a generator makes normal numbers: in pairs, by quantiles, or as rocRAND does for a state of its own.
template <class State>
constexpr bool is_foreign = std::is_base_of<rocrand_state_xorwow, State>::value ||
                            std::is_base_of<rocrand_state_mrg32k3a, State>::value ||
                            std::is_base_of<rocrand_state_philox4x32_10, State>::value;
template <class State, class = void>
constexpr bool has_spares = false;
template <class State>
constexpr bool has_spares<State, decltype(void(&State::boxmuller_flag))> = true;
template <class State>
constexpr bool lacks_spares = !has_spares<State>;
template <class State>
constexpr bool uses_quantiles = lacks_spares<State> && !is_foreign<State>;

}  // namespace random_detail
}  // namespace astport

#define ASTPORT_DISTRIBUTION_IF(trait, Result) \
  template <class State>                       \
  ASTPORT_RANDOM_FUNCTION std::enable_if_t<astport::random_detail::trait<State>, Result>

// Uniform

template <class State>
ASTPORT_RANDOM_FUNCTION float astrand_uniform(State* state) {
  return astport::random_detail::to_float(astrand(state));
}
template <class State>
ASTPORT_RANDOM_FUNCTION double astrand_uniform_double(State* state) {
  return astport::random_detail::to_double(astrand(state));
}
ASTPORT_RANDOM_FUNCTION double astrand_uniform_double(astrandStateXORWOW* state) {
  return astport::random_detail::from_two_draws(state);
}
ASTPORT_RANDOM_FUNCTION double astrand_uniform_double(astrandStateMRG32k3a* state) {
  return astport::random_detail::from_two_draws(state);
}
ASTPORT_RANDOM_FUNCTION float astrand_uniform(astrandStateMRG32k3a* state) { return astrand_uniform_double(state); }

template <class Philox>
ASTPORT_RANDOM_FUNCTION float4 astrand_uniform4(Philox* state) {
  using astport::random_detail::to_float;
  const uint4 bits = astrand4(state);
  return make_float4(to_float(bits.x), to_float(bits.y), to_float(bits.z), to_float(bits.w));
}
template <class Philox>
ASTPORT_RANDOM_FUNCTION double2 astrand_uniform2_double(Philox* state) {
  using astport::random_detail::to_double;
  const uint4 bits = astrand4(state);
  return make_double2(to_double(bits.x, bits.y), to_double(bits.z, bits.w));
}
template <class Philox>
ASTPORT_RANDOM_FUNCTION double4 astrand_uniform4_double(Philox* state) {
  const double2 first = astrand_uniform2_double(state), second = astrand_uniform2_double(state);
  return make_double4(first.x, first.y, second.x, second.y);
}

// Normal

template <class State>
ASTPORT_RANDOM_FUNCTION float2 astrand_normal2(State* state) {
  const float size = astrand_uniform(state);
  return astport::random_detail::box_muller(size, astrand_uniform(state));
}
template <class State>
ASTPORT_RANDOM_FUNCTION double2 astrand_normal2_double(State* state) {
  const double size = astport::random_detail::from_two_draws(state);
  return astport::random_detail::box_muller(size, astport::random_detail::from_two_draws(state));
}
template <class Philox>
ASTPORT_RANDOM_FUNCTION float4 astrand_normal4(Philox* state) {
  using astport::random_detail::box_muller;
  const float4 uniform = astrand_uniform4(state);
  const float2 first = box_muller(uniform.x, uniform.y), second = box_muller(uniform.z, uniform.w);
  return make_float4(first.x, first.y, second.x, second.y);
}
template <class Philox>
ASTPORT_RANDOM_FUNCTION double4 astrand_normal4_double(Philox* state) {
  using astport::random_detail::box_muller;
  const double4 uniform = astrand_uniform4_double(state);
  const double2 first = box_muller(uniform.x, uniform.y), second = box_muller(uniform.z, uniform.w);
  return make_double4(first.x, first.y, second.x, second.y);
}

// Single normal and log-normal numbers, and the log-normal vectors, in one precision.
#define ASTPORT_NORMALS(Real, suffix)                                                                          \
  template <class State>                                                                                       \
  ASTPORT_RANDOM_FUNCTION Real##2 astrand_log_normal2##suffix(State* state, Real mean, Real deviation) {       \
    return astport::random_detail::log_normal(astrand_normal2##suffix(state), mean, deviation);                \
  }                                                                                                            \
  template <class Philox>                                                                                      \
  ASTPORT_RANDOM_FUNCTION Real##4 astrand_log_normal4##suffix(Philox* state, Real mean, Real deviation) {      \
    return astport::random_detail::log_normal(astrand_normal4##suffix(state), mean, deviation);                \
  }                                                                                                            \
  ASTPORT_DISTRIBUTION_IF(has_spares, Real) astrand_normal##suffix(State* state) {                             \
    return one_of_pair(state->boxmuller_flag##suffix, state->boxmuller_extra##suffix,                          \
                       astport::random_detail::normal_spare, [&] { return astrand_normal2##suffix(state); });  \
  }                                                                                                            \
  ASTPORT_DISTRIBUTION_IF(has_spares, Real) astrand_log_normal##suffix(State* state, Real mean, Real deviation) { \
    return one_of_pair(state->boxmuller_flag##suffix, state->boxmuller_extra##suffix,                          \
                       astport::random_detail::log_normal_spare,                                               \
                       [&] { return astrand_log_normal2##suffix(state, mean, deviation); });                   \
  }                                                                                                            \
  ASTPORT_DISTRIBUTION_IF(uses_quantiles, Real) astrand_normal##suffix(State* state) {                         \
    return astport::random_detail::quantile##suffix(astrand(state));                                           \
  }                                                                                                            \
  ASTPORT_DISTRIBUTION_IF(is_foreign, Real) astrand_normal##suffix(State* state) {                             \
    return rocrand_normal##suffix(state);                                                                      \
  }                                                                                                            \
  ASTPORT_DISTRIBUTION_IF(lacks_spares, Real) astrand_log_normal##suffix(State* state, Real mean, Real deviation) { \
    return astport::random_detail::log_normal(astrand_normal##suffix(state), mean, deviation);                 \
  }
ASTPORT_NORMALS(float, )
ASTPORT_NORMALS(double, _double)
#undef ASTPORT_NORMALS
#undef ASTPORT_DISTRIBUTION_IF

#endif  // __HIPCC__
#endif  // ASTPORT_RANDOM_DISTRIBUTIONS_H
