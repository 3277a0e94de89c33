#include <hip/hip_runtime.h>
#include "astport_compat/threads/in_step.h"
#include "astport_compat/warp/intrinsics.h"
__device__ void unrolled(volatile float* sums, int tid) {
  sums[tid] += sums[tid + 32];
  sums[tid] += sums[tid + 16];  // expect: WARP_SYNCHRONOUS
  sums[tid] += sums[tid + 8];
}

__global__ void looped(float* out) {
  __shared__ float sums[64];
  sums[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  for (int step = 16; step > 0; step /= 2)
    if (threadIdx.x < step) sums[threadIdx.x] += astport::read_in_step(sums[threadIdx.x + step]);  // expect: WARP_SYNCHRONOUS
  out[0] = sums[0];
}

__global__ void reversed(float* out) {
  __shared__ float rows[4][32];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  rows[warp][lane] = out[threadIdx.x];
  out[threadIdx.x] = astport::read_in_step(rows[warp][31 - lane]);  // expect: WARP_SYNCHRONOUS
}

#define MEET astport::syncwarp()

__global__ void with_barriers(float* out) {
  __shared__ float sums[64];
  const int tid = threadIdx.x;
  sums[tid] = out[tid];
  sums[tid + 32] = sums[tid];
  MEET;
  for (int step = 32; step > 0; step /= 2) {
    if (tid < step) sums[tid] += sums[tid + step];
    __syncthreads();
  }
  out[tid] = sums[tid + 1];
}
