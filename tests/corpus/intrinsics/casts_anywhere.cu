// Conversions that HIP lacks, in an assignment, a macro's body and a switched-off branch.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cstdio>

#define CONVERT(T, x) static_cast<T>(x)

__global__ void run(float* out, long long n) {
  __nv_bfloat16 b;
  b = n;
  const auto h = CONVERT(half, b);
  out[0] = __half2float(h) + CONVERT(float, n);
#ifdef OTHER_BUILD
  b = static_cast<__nv_bfloat16>(n);
#endif
}

int main() {
  float* out;
  cudaMallocManaged(&out, sizeof(float));
  run<<<1, 1>>>(out, 3);
  cudaDeviceSynchronize();
  puts(*out == 6 ? "PASS" : "FAIL");
}
