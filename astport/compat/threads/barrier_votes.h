// __syncthreads_count, __syncthreads_and and __syncthreads_or, among the threads that have not exited.
// HIP's own need the first lane of each wavefront, and the first wavefront of the block.
#ifndef ASTPORT_BARRIER_VOTES_H
#define ASTPORT_BARRIER_VOTES_H

#ifdef __HIPCC__
#include <hip/hip_runtime.h>

namespace astport {

__device__ inline int barrier_count(int predicate) {
  const int in_wavefront = __builtin_popcountll(::__ballot(predicate));
  if (blockDim.x * blockDim.y * blockDim.z <= __builtin_amdgcn_wavefrontsize()) {
    __syncthreads();
    return in_wavefront;
  }
  __shared__ int in_block;
  const bool leads = ::__lane_id() == unsigned(__builtin_ctzll(::__ballot(true)));
  if (leads) __atomic_store_n(&in_block, 0, __ATOMIC_RELAXED);
  __syncthreads();
  if (leads) __hip_atomic_fetch_add(&in_block, in_wavefront, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
  __syncthreads();
  const int total = in_block;
  __syncthreads();  // The next call clears the count.
  return total;
}

__device__ inline int barrier_and(int predicate) { return barrier_count(!predicate) == 0; }
__device__ inline int barrier_or(int predicate) { return barrier_count(predicate) != 0; }

}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_BARRIER_VOTES_H
