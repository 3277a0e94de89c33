#include <hip/hip_runtime.h>
#include <cmath>
#include <cstdio>
#include <hip/hip_fp16.h>
#include "astport_compat/half/comparison_operators.h"

__global__ void classify(const float* values, float bound, int* within) {
  const auto value = __float2half(values[threadIdx.x]);
  const auto limit = __float2half(bound);
  within[threadIdx.x] = value <= limit;
}

int main() {
  const float inputs[5] = {0.5f, NAN, 1.5f, 2.0f, -INFINITY};
  const int expected[5] = {1, 0, 1, 0, 1};
  float* values = nullptr;
  hipMallocManaged(&values, sizeof inputs);
  int* within = nullptr;
  hipMallocManaged(&within, sizeof expected);
  for (int i = 0; i < 5; ++i) values[i] = inputs[i];
  hipLaunchKernelGGL(classify, dim3(1), dim3(5), 0, 0, values, 1.5f, within);
  hipDeviceSynchronize();

  bool ok = true;
  for (int i = 0; i < 5; ++i) ok = ok && within[i] == expected[i];
  puts(ok ? "PASS" : "FAIL");
  return ok ? 0 : 1;
}
