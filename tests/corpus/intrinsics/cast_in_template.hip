#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include "astport_compat/half/cast_operand.h"

#include <cstdio>

template <class To, class From>
__device__ To convert(From value) { return static_cast<To>(astport::cast_operand<To>(value)); }

__global__ void there_and_back(float* x) { *x = convert<float>(convert<__half>(convert<__hip_bfloat16>(convert<__half>(*x)))); }

int main() {
  float* x;
  hipMallocManaged(&x, sizeof(float));
  *x = 1.00390625f + 0.001f;  // A half keeps the 2^-8, and a bfloat16 rounds it up.
  hipLaunchKernelGGL(there_and_back, dim3(1), dim3(1), 0, 0, x);
  hipDeviceSynchronize();
  puts(*x == 1.0078125f ? "PASS" : "FAIL");
  return *x != 1.0078125f;
}
