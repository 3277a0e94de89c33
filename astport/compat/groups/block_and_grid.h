// The cooperative groups that a launch defines: the block, the grid and the grids of several devices.
#ifndef ASTPORT_GROUPS_BASE_H
#define ASTPORT_GROUPS_BASE_H

#include "../warp/intrinsics.h"

#ifdef __HIPCC__
namespace astport {
inline namespace ASTPORT_WARP_NAMESPACE {
namespace cooperative_groups {

namespace groups_detail {
ASTPORT_WARP_FUNCTION unsigned count(lane_mask lanes) { return __builtin_popcountll(lanes); }
ASTPORT_WARP_FUNCTION lane_mask first_lanes(unsigned n) {
  return n < warp_size ? (lane_mask(1) << n) - 1 : all_lanes;
}
}  // namespace groups_detail

// Any group. Each kind derives from it, and hides its members with faster ones of CUDA's types.
class thread_group {
 public:
  ASTPORT_WARP_FUNCTION unsigned long long thread_rank() const { return rank_; }
  ASTPORT_WARP_FUNCTION unsigned long long num_threads() const { return size_; }
  ASTPORT_WARP_FUNCTION unsigned long long size() const { return size_; }
  ASTPORT_WARP_FUNCTION void sync() const {
    if (scope_ == scope::warp) syncwarp();
    if (scope_ == scope::block) __syncthreads();
    if (scope_ == scope::grid) __ockl_grid_sync();
  }

  // Not in CUDA: the members of a group within a warp, and 0 for a block or a grid.
  ASTPORT_WARP_FUNCTION lane_mask lanes() const { return lanes_; }

 protected:
  enum class scope { warp, block, grid };

  ASTPORT_WARP_FUNCTION thread_group(scope within, unsigned long long rank, unsigned long long size,
                                     lane_mask lanes = 0)
      : scope_(within), lanes_(lanes), rank_(rank), size_(size) {}
  ASTPORT_WARP_FUNCTION explicit thread_group(lane_mask lanes)
      : thread_group(scope::warp, groups_detail::count(lanes & warp_detail::lanes_below()),
                     groups_detail::count(lanes), lanes) {}

 private:
  scope scope_;
  lane_mask lanes_;
  unsigned long long rank_, size_;
};

class thread_block : public thread_group {
 public:
  ASTPORT_WARP_FUNCTION thread_block() : thread_group(scope::block, thread_rank(), size()) {}

  ASTPORT_WARP_FUNCTION static unsigned thread_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  ASTPORT_WARP_FUNCTION static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  ASTPORT_WARP_FUNCTION static unsigned size() { return num_threads(); }
  ASTPORT_WARP_FUNCTION static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  ASTPORT_WARP_FUNCTION static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  ASTPORT_WARP_FUNCTION static dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  ASTPORT_WARP_FUNCTION static dim3 group_dim() { return dim_threads(); }
  ASTPORT_WARP_FUNCTION static void sync() { __syncthreads(); }

  struct arrival_token {};
  ASTPORT_WARP_FUNCTION static arrival_token barrier_arrive() { return {}; }
  ASTPORT_WARP_FUNCTION static void barrier_wait(arrival_token&&) { sync(); }
};

// Large tiles bring their own shared memory, so this holds nothing.
template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {};

ASTPORT_WARP_FUNCTION thread_block this_thread_block() { return {}; }
template <unsigned MaxBlockSize>
ASTPORT_WARP_FUNCTION thread_block this_thread_block(block_tile_memory<MaxBlockSize>&) {
  return {};
}

class grid_group : public thread_group {
 public:
  ASTPORT_WARP_FUNCTION grid_group() : thread_group(scope::grid, thread_rank(), size()) {}

  ASTPORT_WARP_FUNCTION static unsigned long long block_rank() {
    return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  ASTPORT_WARP_FUNCTION static unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  ASTPORT_WARP_FUNCTION static unsigned long long num_blocks() {
    return 1ull * gridDim.x * gridDim.y * gridDim.z;
  }
  ASTPORT_WARP_FUNCTION static unsigned long long num_threads() {
    return num_blocks() * thread_block::size();
  }
  ASTPORT_WARP_FUNCTION static unsigned long long size() { return num_threads(); }
  ASTPORT_WARP_FUNCTION static dim3 block_index() { return thread_block::group_index(); }
  ASTPORT_WARP_FUNCTION static dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
  ASTPORT_WARP_FUNCTION static dim3 group_dim() { return dim_blocks(); }
  ASTPORT_WARP_FUNCTION static dim3 thread_index() {
    return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z);
  }
  ASTPORT_WARP_FUNCTION static dim3 dim_threads() {
    return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
  }
  ASTPORT_WARP_FUNCTION static bool is_valid() { return __ockl_grid_is_valid(); }
  ASTPORT_WARP_FUNCTION static void sync() { __ockl_grid_sync(); }

  using arrival_token = unsigned;
  ASTPORT_WARP_FUNCTION static arrival_token barrier_arrive() { return 0; }
  ASTPORT_WARP_FUNCTION static void barrier_wait(arrival_token&&) { sync(); }
};

ASTPORT_WARP_FUNCTION grid_group this_grid() { return {}; }

struct multi_grid_group {
  ASTPORT_WARP_FUNCTION static unsigned long long thread_rank() { return __ockl_multi_grid_thread_rank(); }
  ASTPORT_WARP_FUNCTION static unsigned long long num_threads() { return __ockl_multi_grid_size(); }
  ASTPORT_WARP_FUNCTION static unsigned long long size() { return num_threads(); }
  ASTPORT_WARP_FUNCTION static unsigned grid_rank() { return __ockl_multi_grid_grid_rank(); }
  ASTPORT_WARP_FUNCTION static unsigned num_grids() { return __ockl_multi_grid_num_grids(); }
  ASTPORT_WARP_FUNCTION static bool is_valid() { return __ockl_multi_grid_is_valid(); }
  ASTPORT_WARP_FUNCTION static void sync() { __ockl_multi_grid_sync(); }
};

ASTPORT_WARP_FUNCTION multi_grid_group this_multi_grid() { return {}; }

}  // namespace cooperative_groups
}  // namespace ASTPORT_WARP_NAMESPACE
}  // namespace astport
#endif  // __HIPCC__

#endif  // ASTPORT_GROUPS_BASE_H
