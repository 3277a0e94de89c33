// The call graph follows an array, an index and a barrier through other functions.
#include <hip/hip_runtime.h>
#include "astport_compat/threads/in_step.h"
__device__ unsigned who() { return threadIdx.x; }
__device__ void meet() { __syncthreads(); }
__device__ void put(float* cells, unsigned at, float value) { cells[at] = value; }

__global__ void by_alias(float* out) {
  __shared__ float cells[64];
  float* same = cells;
  const unsigned i = who();
  cells[i] = out[i];
  out[i] = astport::read_in_step(same[i + 1]);  // expect: WARP_SYNCHRONOUS
}

__global__ void by_call(float* out) {
  __shared__ float cells[64];
  const unsigned i = who();
  put(cells, i, out[i]);
  out[i] = astport::read_in_step(cells[i + 1]);  // expect: WARP_SYNCHRONOUS
}

__global__ void with_a_barrier(float* out) {
  __shared__ float cells[64];
  const unsigned i = who();
  put(cells, i, out[i]);
  meet();
  out[i] = cells[i + 1];
}

__global__ void strided(float* out, int half) {
  __shared__ float cells[1024];
  for (int i = threadIdx.x; i < half; i += blockDim.x) cells[i] += cells[half + i];
}

__global__ void gives_up(volatile int* flag) {
  int tries = 1000;
  while (*flag == 0 && tries-- > 0) {
  }
}
