// Radix sorts on a part of each key.
#ifndef ASTPORT_CUB_RADIX_SORT_H
#define ASTPORT_CUB_RADIX_SORT_H

#ifdef __HIPCC__
#include <hipcub/device/device_radix_sort.hpp>
#include <type_traits>

namespace astport {
namespace cub_detail {

template <bool Descending, class Key>
struct compare_bits {
  using Bits = std::make_unsigned_t<Key>;
  Key mask;

  __host__ __device__ compare_bits(unsigned first, unsigned count, rocprim::identity_decomposer = {})
      : mask(count ? Key(~Bits(0) >> (8 * sizeof(Key) - count) << first) : 0) {}
  __host__ __device__ bool operator()(Key a, Key b) const {
    return Descending ? (b & mask) < (a & mask) : (a & mask) < (b & mask);
  }
};

}  // namespace cub_detail
}  // namespace astport

// To merge sorted runs, and to sort short segments, rocPRIM masks the keys. If the bits end with the key's last,
// it computes that mask by shifting out of range, and the sort loses keys. Narrower keys are promoted, and safe.
BEGIN_ROCPRIM_NAMESPACE
namespace detail {
#define ASTPORT_COMPARE_BITS(Key)                                                                        \
  template <bool Descending>                                                                             \
  struct radix_merge_compare<Descending, true, Key, identity_decomposer>                                 \
      : ::astport::cub_detail::compare_bits<Descending, Key> {                                           \
    using ::astport::cub_detail::compare_bits<Descending, Key>::compare_bits;                            \
  };
ASTPORT_COMPARE_BITS(int)
ASTPORT_COMPARE_BITS(unsigned)
ASTPORT_COMPARE_BITS(long)
ASTPORT_COMPARE_BITS(unsigned long)
ASTPORT_COMPARE_BITS(long long)
ASTPORT_COMPARE_BITS(unsigned long long)
ASTPORT_COMPARE_BITS(__int128)
ASTPORT_COMPARE_BITS(unsigned __int128)
#undef ASTPORT_COMPARE_BITS
}  // namespace detail
END_ROCPRIM_NAMESPACE

#endif  // __HIPCC__
#endif  // ASTPORT_CUB_RADIX_SORT_H
