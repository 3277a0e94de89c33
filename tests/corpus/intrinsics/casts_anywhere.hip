// Conversions that HIP lacks, in an assignment, a macro's body and a switched-off branch.
#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include "astport_compat/half/bfloat16_conversions.h"
#include <cstdio>

#define CONVERT(T, x) static_cast<T>(x)

__global__ void run(float* out, long long n) {
  __hip_bfloat16 b;
  b = astport::ll2bfloat16_rn(n);
  const auto h = CONVERT(half, static_cast<float>(b));
  out[0] = __half2float(h) + CONVERT(float, n);
#ifdef OTHER_BUILD
  b = static_cast<__hip_bfloat16>(astport::ll2bfloat16_rn(n));
#endif
}

int main() {
  float* out;
  hipMallocManaged(&out, sizeof(float));
  hipLaunchKernelGGL(run, dim3(1), dim3(1), 0, 0, out, 3);
  hipDeviceSynchronize();
  puts(*out == 6 ? "PASS" : "FAIL");
}
