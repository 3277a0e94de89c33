// What ROCm 7.2 took from a project's own AMD code: the macro for the wavefront's size, and a constant `warpSize`.
#include <cstdio>

#if defined(__HIP_PLATFORM_AMD__) && __AMDGCN_WAVEFRONT_SIZE == 64  // expect: NATIVE_WARP
#define LANES 64
#else
#define LANES 32
#endif
#ifdef __HIP_PLATFORM_AMD__
#define SLOTS (128 / warpSize)
#else
#define SLOTS 4
#endif

__global__ void check(int* right) {
  __shared__ int firsts[SLOTS];
  if (threadIdx.x % LANES == 0) firsts[threadIdx.x / LANES] = threadIdx.x;
  __syncthreads();
  const auto lanes = warpSize;
  atomicAdd(right, lanes == LANES && firsts[threadIdx.x / lanes] == __shfl_sync(~0u, threadIdx.x, 0));
}

int main() {
  int* right = nullptr;
  cudaMallocManaged(&right, sizeof(int));
  *right = 0;
  check<<<1, 128>>>(right);
  cudaDeviceSynchronize();
  puts(*right == 128 ? "PASS" : "FAIL");
}
