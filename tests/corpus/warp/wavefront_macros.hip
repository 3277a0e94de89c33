// What ROCm 7.2 took from a project's own AMD code: the macro for the wavefront's size, and a constant `warpSize`.
#define ASTPORT_NATIVE_WARP
#include <hip/hip_runtime.h>
#include "astport_compat/warp/intrinsics.h"
#include "astport_compat/warp/size.h"
#include "astport_compat/warp/wavefront_macros.h"
#include <cstdio>

#if defined(__HIP_PLATFORM_AMD__) && __AMDGCN_WAVEFRONT_SIZE == 64  // expect: NATIVE_WARP
#define LANES 64
#else
#define LANES 32
#endif
#ifdef __HIP_PLATFORM_AMD__
#define SLOTS (128 / astport::wavefront_size)
#else
#define SLOTS 4
#endif

__global__ void check(int* right) {
  __shared__ int firsts[SLOTS];
  if (threadIdx.x % LANES == 0) firsts[threadIdx.x / LANES] = threadIdx.x;
  __syncthreads();
  const auto lanes = astport::warp_size;
  atomicAdd(right, lanes == LANES && firsts[threadIdx.x / lanes] == astport::shfl_sync(~0u, threadIdx.x, 0));
}

int main() {
  int* right = nullptr;
  hipMallocManaged(&right, sizeof(int));
  *right = 0;
  hipLaunchKernelGGL(check, dim3(1), dim3(128), 0, 0, right);
  hipDeviceSynchronize();
  puts(*right == 128 ? "PASS" : "FAIL");
}
