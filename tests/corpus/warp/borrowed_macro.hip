#include <hip/hip_runtime.h>
#include "astport_compat/warp/intrinsics.h"
#include <cstdio>

#define C10_WARP_SIZE 32

__global__ void spread(const int* heads, int* out) {
  const int own = threadIdx.x % C10_WARP_SIZE == 0 ? heads[threadIdx.x / C10_WARP_SIZE] : 0;
  out[threadIdx.x] = astport::shfl_sync(0xffffffff, own, 0);
}

int main() {
  int* data;
  hipMallocManaged(&data, 66 * sizeof(int));
  data[64] = 10, data[65] = 20;
  hipLaunchKernelGGL(spread, dim3(1), dim3(64), 0, 0, data + 64, data);
  hipDeviceSynchronize();
  const bool ok = data[1] == 10 && data[63] == 20;
  puts(ok ? "PASS" : "FAIL");
  return !ok;
}
