#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

template <typename T>
__device__ bool unordered(T a, T b) {
  return !(a < b) && !(a > b) && !(a <= b) && !(a >= b);
}

__global__ void kernel(bool* ok) {
  const half2 low = __floats2half2_rn(1, 5), high = __floats2half2_rn(2, 3), partly = __floats2half2_rn(1, 3);
  *ok = unordered(__float2half(NAN), __float2half(1)) && unordered(low, high) && !(low != partly) && partly <= low &&
        unordered(__floats2bfloat162_rn(1, 5), __floats2bfloat162_rn(2, 3));
}

int main() {
  bool* ok;
  cudaMallocManaged(&ok, 1);
  kernel<<<1, 1>>>(ok);
  cudaDeviceSynchronize();
  puts(*ok ? "PASS" : "FAIL");
}
