#include <hip/hip_runtime.h>
#include <cstdio>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include "astport_compat/half/bfloat16_conversions.h"
#include "astport_compat/half/comparison_operators.h"

template <typename T>
__device__ bool unordered(T a, T b) {
  return !(a < b) && !(a > b) && !(a <= b) && !(a >= b);
}

__global__ void kernel(bool* ok) {
  const half2 low = __floats2half2_rn(1, 5), high = __floats2half2_rn(2, 3), partly = __floats2half2_rn(1, 3);
  *ok = unordered(__float2half(NAN), __float2half(1)) && unordered(low, high) && !(low != partly) && partly <= low &&
        unordered(astport::floats2bfloat162_rn(1, 5), astport::floats2bfloat162_rn(2, 3));
}

int main() {
  bool* ok;
  hipMallocManaged(&ok, 1);
  hipLaunchKernelGGL(kernel, dim3(1), dim3(1), 0, 0, ok);
  hipDeviceSynchronize();
  puts(*ok ? "PASS" : "FAIL");
}
