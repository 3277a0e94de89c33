// Cooperative groups' tiles of 1 to 1024 threads.
//
// A tile that fits in a wavefront uses the hardware's cross-lane operations. A larger one works through
// shared memory, as it does in CUDA.
#ifndef ASTPORT_GROUPS_TILE_H
#define ASTPORT_GROUPS_TILE_H

#include "block_and_grid.h"

#ifdef __HIPCC__
namespace astport {
inline namespace ASTPORT_WARP_NAMESPACE {
namespace cooperative_groups {

namespace groups_detail {

constexpr unsigned max_block_size = 1024;

template <bool Wide>
struct tile_mask {
  using type = unsigned;
};
template <>
struct tile_mask<true> {
  using type = unsigned long long;
};

// A barrier among the wavefronts of one tile. The hardware has one for whole blocks only.
template <unsigned Size>
struct tile_barrier {
  ASTPORT_WARP_FUNCTION static unsigned* arrivals() {
    __shared__ unsigned counts[max_block_size / Size];
    return &counts[thread_block::thread_rank() / Size];
  }

  template <class Parent>
  ASTPORT_WARP_FUNCTION static void reset(const Parent& parent) {
    parent.sync();  // An earlier tile of this size may still be waiting on the count.
    if (thread_block::thread_rank() % Size == 0) *arrivals() = 0;
    parent.sync();
  }

  __device__ static void wait() {
    constexpr unsigned waves = (Size + wavefront_size - 1) / wavefront_size;
    __threadfence_block();
    if (::__lane_id() == 0) {
      const unsigned goal = (atomicAdd(arrivals(), 1u) / waves + 1) * waves;
      while (int(__atomic_load_n(arrivals(), __ATOMIC_RELAXED) - goal) < 0) __builtin_amdgcn_s_sleep(1);
    }
    __builtin_amdgcn_wave_barrier();
    __threadfence_block();
  }
};

}  // namespace groups_detail

template <unsigned Size, class Parent = void>
class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public thread_group {
  static_assert(Size > 0 && Size <= groups_detail::max_block_size && (Size & (Size - 1)) == 0,
                "The size of a tile must be a power of two, up to 1024");
  static constexpr bool one_wavefront = Size <= wavefront_size;
  using mask = typename groups_detail::tile_mask<(Size > 32)>::type;
  using source = warp_detail::source;

 public:
  ASTPORT_WARP_FUNCTION thread_block_tile(unsigned meta_rank, unsigned meta_size)
      : thread_group(scope::warp, thread_rank(), Size,
                     groups_detail::first_lanes(Size) << (lane_id() & ~(Size - 1))),
        meta_rank_(meta_rank),
        meta_size_(meta_size) {}

  ASTPORT_WARP_FUNCTION static unsigned thread_rank() { return thread_block::thread_rank() % Size; }
  __host__ __device__ static constexpr unsigned num_threads() { return Size; }
  __host__ __device__ static constexpr unsigned size() { return Size; }
  ASTPORT_WARP_FUNCTION unsigned meta_group_rank() const { return meta_rank_; }
  ASTPORT_WARP_FUNCTION unsigned meta_group_size() const { return meta_size_; }

  ASTPORT_WARP_FUNCTION static void sync() {
    if (one_wavefront) return syncwarp();
    if (Size == thread_block::size()) return __syncthreads();
    groups_detail::tile_barrier<Size>::wait();
  }

  // In a tile of several wavefronts, all threads must ask for the same rank, modulo 32.
  template <class Type>
  ASTPORT_WARP_FUNCTION Type shfl(ASTPORT_MAYBE_UNSET Type value, int rank) const {
    return one_wavefront ? shuffle<source::index>(value, rank) : through_shared_memory(value, rank);
  }
  template <class Type>
  ASTPORT_WARP_FUNCTION Type shfl_up(ASTPORT_MAYBE_UNSET Type value, unsigned delta) const {
    require_one_wavefront();
    return shuffle<source::up>(value, delta);
  }
  template <class Type>
  ASTPORT_WARP_FUNCTION Type shfl_down(ASTPORT_MAYBE_UNSET Type value, unsigned delta) const {
    require_one_wavefront();
    return shuffle<source::down>(value, delta);
  }
  template <class Type>
  ASTPORT_WARP_FUNCTION Type shfl_xor(ASTPORT_MAYBE_UNSET Type value, unsigned lane_bits) const {
    require_one_wavefront();
    return shuffle<source::butterfly>(value, lane_bits);
  }

  ASTPORT_WARP_FUNCTION int any(int predicate) const {
    const int here = own_lanes(::__ballot(predicate)) != 0;
    return one_wavefront ? here : ::__any(through_shared_memory(here, 32 * ::__lane_id()));
  }
  ASTPORT_WARP_FUNCTION int all(int predicate) const { return !any(!predicate); }
  ASTPORT_WARP_FUNCTION mask ballot(int predicate) const {
    require_one_wavefront();
    return own_lanes(::__ballot(predicate));
  }
  template <class Type>
  ASTPORT_WARP_FUNCTION mask match_any(Type value) const {
    require_one_wavefront();
    return own_lanes(warp_detail::same_bits(value));
  }
  template <class Type>
  ASTPORT_WARP_FUNCTION mask match_all(Type value, int& all_match) const {
    all_match = match_any(value) == ballot(true);
    return all_match ? own_lanes(~0ull) : 0;
  }

 private:
  ASTPORT_WARP_FUNCTION static void require_one_wavefront() {
    static_assert(one_wavefront, "This operation needs a tile that fits in a wavefront");
  }

  template <source From, class Type>
  ASTPORT_WARP_FUNCTION static Type shuffle(Type value, unsigned lane) {
    return warp_detail::shuffle<From, (Size > 32 ? wavefront_size : 32)>(value, lane, Size);
  }

  // The tile's part of a wavefront's mask, shifted down to bit 0.
  ASTPORT_WARP_FUNCTION static mask own_lanes(unsigned long long wavefront) {
    constexpr unsigned lanes = one_wavefront ? Size : wavefront_size;
    return static_cast<mask>(wavefront >> (::__lane_id() & ~(lanes - 1)) & ~0ull >> (64 - lanes));
  }

  template <class Type>
  __device__ static Type through_shared_memory(Type value, unsigned rank) {
    alignas(Type) __shared__ char slots[groups_detail::max_block_size / 32][sizeof(Type)];
    const unsigned self = thread_block::thread_rank(), from = self - thread_rank() + rank % Size;
    if (self % 32 == rank % 32) __builtin_memcpy(slots[self / 32], &value, sizeof(Type));
    sync();
    __builtin_memcpy(static_cast<void*>(&value), slots[from / 32], sizeof(Type));
    sync();
    return value;
  }

  unsigned meta_rank_, meta_size_;
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size> {
 public:
  ASTPORT_WARP_FUNCTION thread_block_tile() : thread_block_tile<Size>(meta_group_rank(), meta_group_size()) {}

  ASTPORT_WARP_FUNCTION static unsigned meta_group_rank() { return Parent::thread_rank() / Size; }
  ASTPORT_WARP_FUNCTION static unsigned meta_group_size() { return (Parent::size() + Size - 1) / Size; }
};

// For a tile that is larger than a wavefront, all threads of the parent must make this call.
template <unsigned Size, class Parent>
ASTPORT_WARP_FUNCTION thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  if (Size > wavefront_size) groups_detail::tile_barrier<Size>::reset(parent);
  return {};
}

ASTPORT_WARP_FUNCTION thread_block_tile<1> this_thread() { return thread_block_tile<1>(0, 1); }

}  // namespace cooperative_groups
}  // namespace ASTPORT_WARP_NAMESPACE
}  // namespace astport
#endif  // __HIPCC__

#endif  // ASTPORT_GROUPS_TILE_H
