#include <hip/hip_runtime.h>
#include "astport_compat/vectors/dim3_conversions.h"
#include <cstdio>

__global__ void count(int* total) { atomicAdd(total, 1); }

int main() {
  int* total;
  hipMallocManaged(&total, sizeof(int));
  *total = 0;
  dim3 grid(1);
  const auto wider = make_uint3(3, 2, 1);
  grid = astport::to_dim3(wider);
  hipLaunchKernelGGL(count, grid, dim3(1), 0, 0, total);
  hipDeviceSynchronize();
  puts(*total == 6 ? "PASS" : "FAIL");
  return *total != 6;
}
