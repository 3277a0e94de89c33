// An AMD branch has the hardware's width, so the code around it keeps that width too.
#define ASTPORT_NATIVE_WARP
#include <hip/hip_runtime.h>
#include "astport_compat/warp/intrinsics.h"
#include "astport_compat/warp/size.h"
#include <cstdio>

#ifdef __HIP_PLATFORM_AMD__
constexpr int kWarp = astport::wavefront_size;  // expect: NATIVE_WARP
#else
constexpr int kWarp = 32;
#endif

__global__ void total(int* sum) {
  int value = threadIdx.x;
  for (int step = astport::warp_size / 2; step > 0; step /= 2) value += astport::shfl_down_sync(0xffffffff, value, step);
  if (threadIdx.x % kWarp == 0) atomicAdd(sum, value);
}

int main() {
  int* sum = nullptr;
  hipMallocManaged(&sum, sizeof(int));
  *sum = 0;
  hipLaunchKernelGGL(total, dim3(1), dim3(128), 0, 0, sum);
  hipDeviceSynchronize();
  puts(*sum == 127 * 64 ? "PASS" : "FAIL");
}
