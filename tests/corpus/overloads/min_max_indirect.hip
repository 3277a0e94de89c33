#include <cstdio>
#include <hip/hip_runtime.h>
#include "astport_compat/math/min_max.h"

#define LARGER max

__global__ void ramp(float* data) { data[threadIdx.x] = 0.125f + 0.25f * ((threadIdx.x * 5 + 3) % 16); }

int main() {
  float* data = nullptr;
  hipMallocManaged(&data, 16 * sizeof(float));
  hipLaunchKernelGGL(ramp, dim3(1), dim3(16), 0, 0, data);
  hipDeviceSynchronize();

  float highest = data[0], lowest = data[0];
  for (int i = 1; i < 16; ++i) {
    highest = LARGER(highest, data[i]);
    lowest = (min)(lowest, data[i]);
  }

  const bool ok = highest == 3.875f && lowest == 0.125f;
  puts(ok ? "PASS" : "FAIL");
  return ok ? 0 : 1;
}
