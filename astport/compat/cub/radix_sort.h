// Radix sorts on a part of each key.
//
// To merge sorted runs, and to sort short segments, rocPRIM compares keys. If the bits end with an integer's
// last, it computes their mask by shifting out of range. Of a decomposed key it takes the wrong bits, unless they
// start at 0 or are at least 32. Either way the sort loses keys. These specialisations take precedence over its own.
#ifndef ASTPORT_CUB_RADIX_SORT_H
#define ASTPORT_CUB_RADIX_SORT_H

#ifdef __HIPCC__
#include <hip/hip_runtime.h>

#include <hipcub/device/device_radix_sort.hpp>

namespace astport {
namespace cub_detail {

template <bool Descending, class Key>
struct compare_bits {
  Key mask;

  __host__ __device__ compare_bits(unsigned first, unsigned count, rocprim::identity_decomposer = {})
      : mask(count ? Key(~__uint128_t(0) >> (128 - count) << first) : Key(0)) {}
  __host__ __device__ bool operator()(Key a, Key b) const {
    return Descending ? Key(b & mask) < Key(a & mask) : Key(a & mask) < Key(b & mask);
  }
};

template <bool Descending, class Key, class Decomposer>
struct compare_digits {
  Decomposer decomposer;
  unsigned first, count;

  __host__ __device__ compare_digits(unsigned first, unsigned count, Decomposer decomposer)
      : decomposer(decomposer), first(first), count(count) {}
  __host__ __device__ bool operator()(Key a, Key b) const {
#if ROCPRIM_VERSION_MAJOR >= 4
    using Codec = decltype(rocprim::traits::get<Key>().template radix_key_codec<Descending>());
#else
    using Codec = rocprim::radix_key_codec<Key, Descending>;
#endif
    Codec::encode_inplace(a, decomposer);
    Codec::encode_inplace(b, decomposer);
    for (unsigned left = count; left > 0;) {
      const unsigned width = left < 31 ? left : 31;
      left -= width;
      const unsigned of_a = Codec::extract_digit(a, first + left, width, decomposer);
      const unsigned of_b = Codec::extract_digit(b, first + left, width, decomposer);
      if (of_a != of_b) return of_a < of_b;
    }
    return false;
  }
};

}  // namespace cub_detail
}  // namespace astport

BEGIN_ROCPRIM_NAMESPACE
namespace detail {
#define ASTPORT_COMPARISONS(descending)                                               \
  template <class Key>                                                                \
  struct radix_merge_compare<descending, true, Key, identity_decomposer>              \
      : ::astport::cub_detail::compare_bits<descending, Key> {                        \
    using radix_merge_compare::compare_bits::compare_bits;                            \
  };                                                                                  \
  template <class Key, class Decomposer>                                              \
  struct radix_merge_compare<descending, true, Key, Decomposer>                       \
      : ::astport::cub_detail::compare_digits<descending, Key, Decomposer> {          \
    using radix_merge_compare::compare_digits::compare_digits;                        \
  };
ASTPORT_COMPARISONS(false)
ASTPORT_COMPARISONS(true)
#undef ASTPORT_COMPARISONS
}  // namespace detail
END_ROCPRIM_NAMESPACE

#endif  // __HIPCC__
#endif  // ASTPORT_CUB_RADIX_SORT_H
