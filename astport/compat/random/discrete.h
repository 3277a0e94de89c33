// cuRAND's distributions of integers.
//
// Poisson numbers are cuRAND's, except that XORWOW, MRG32k3a and Philox give others for a mean from 64 to 4000.
// A discrete distribution draws from rocRAND's table.
#ifndef ASTPORT_RANDOM_DISCRETE_H
#define ASTPORT_RANDOM_DISCRETE_H

#include "distributions.h"

#ifdef __HIPCC__

namespace astport {
namespace random_detail {

ASTPORT_RANDOM_FUNCTION unsigned nearest_count(double normal, double mean) {
  return sqrt(mean) * normal + mean + 0.5;
}

// Knuth's method: counts the uniform numbers that it takes to bring a product down to 1.
template <class State>
ASTPORT_RANDOM_FUNCTION unsigned poisson_by_products(State* state, float mean) {
  unsigned count = 0;
  for (float product = expf(mean); (product *= astrand_uniform(state)) > 1;) ++count;
  return count;
}

// The first count at which the distribution function reaches `quantile`. The sum goes in steps of at most 500 of
// the mean, since exp(-mean) alone would underflow.
ASTPORT_RANDOM_FUNCTION unsigned poisson_by_inversion(double quantile, double mean) {
  unsigned count = 0;
  double term = 1, sum = 1;
  for (double left = mean; left > 0; left -= 500) {
    const double factor = exp(-fmin(left, 500.0));
    term *= factor;
    for (sum *= factor; sum < quantile && term > 0; sum += term) term *= mean / ++count;
  }
  return count;
}

// Hormann's transformed rejection, from "The transformed rejection method for generating Poisson random
// variables" (1993).
template <class State>
ASTPORT_RANDOM_FUNCTION unsigned poisson_by_rejection(State* state, double mean) {
  const double b = 0.931 + 2.53 * sqrt(mean), a = 0.02483 * b - 0.059;
  for (;;) {
    const double u = astrand_uniform_double(state) - 0.5, v = astrand_uniform_double(state), edge = 0.5 - fabs(u);
    const double count = floor((2 * a / edge + b) * u + mean + 0.43);
    if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return count;
    if (count < 0 || (edge < 0.013 && v > edge)) continue;
    const double height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
    if (log(height) <= count * log(mean) - mean - lgamma(count + 1)) return count;
  }
}

ASTPORT_RANDOM_FUNCTION double below_1(unsigned bits) { return (bits + 0.5) * per_2_32; }
ASTPORT_RANDOM_FUNCTION double below_1(unsigned long long bits) { return ((bits >> 11) + 0.25) * per_2_53; }

template <class State>
ASTPORT_RANDOM_FUNCTION unsigned poisson(State* state, double mean, std::false_type /* uses quantiles */) {
  if (mean > 4000) return nearest_count(astrand_normal_double(state), mean);
  return mean < 64 ? poisson_by_products(state, mean) : poisson_by_rejection(state, mean);
}
template <class State>
ASTPORT_RANDOM_FUNCTION unsigned poisson(State* state, double mean, std::true_type /* uses quantiles */) {
  if (mean >= 1000) return nearest_count(astrand_normal_double(state), mean);
  return poisson_by_inversion(below_1(astrand(state)), mean);
}

}  // namespace random_detail
}  // namespace astport

template <class State>
ASTPORT_RANDOM_FUNCTION unsigned astrand_poisson(State* state, double mean) {
  using by_quantile = std::integral_constant<bool, astport::random_detail::uses_quantiles<State>>;
  return astport::random_detail::poisson(state, mean, by_quantile());
}

template <class Philox>
ASTPORT_RANDOM_FUNCTION uint4 astrand_poisson4(Philox* state, double mean) {
  if (mean > 4000) {
    const double4 normals = astrand_normal4_double(state);
    const auto count = [&](double normal) { return astport::random_detail::nearest_count(normal, mean); };
    return make_uint4(count(normals.x), count(normals.y), count(normals.z), count(normals.w));
  }
  unsigned counts[4];
  for (unsigned& count : counts) count = astrand_poisson(state, mean);
  return make_uint4(counts[0], counts[1], counts[2], counts[3]);
}

// A search of the distribution function keeps the order of quasirandom points.
template <class State>
ASTPORT_RANDOM_FUNCTION unsigned astrand_discrete(State* state, rocrand_discrete_distribution table) {
  const auto bits = astrand(state);
  return astport::random_detail::uses_quantiles<State> ? rocrand_device::detail::discrete_cdf(bits, *table)
                                                       : rocrand_device::detail::discrete_alias(bits, *table);
}

template <class Philox>
ASTPORT_RANDOM_FUNCTION uint4 astrand_discrete4(Philox* state, rocrand_discrete_distribution table) {
  const uint4 bits = astrand4(state);
  const auto pick = [&](unsigned word) { return rocrand_device::detail::discrete_alias(word, *table); };
  return make_uint4(pick(bits.x), pick(bits.y), pick(bits.z), pick(bits.w));
}

#endif  // __HIPCC__
#endif  // ASTPORT_RANDOM_DISCRETE_H
