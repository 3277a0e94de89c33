#include <cstdio>
#include <cuda_runtime.h>

__global__ void total(const int* in, int* out) {
  __shared__ volatile int sums[64];
  const int tx = threadIdx.x;
  sums[tx] = in[tx];
  __syncthreads();
  if (tx < 32) {
    sums[tx] += sums[tx + 32];
    sums[tx] += sums[tx + 16];  // expect: WARP_SYNCHRONOUS
    sums[tx] += sums[tx + 8];
    sums[tx] += sums[tx + 4];
    sums[tx] += sums[tx + 2];
    sums[tx] += sums[tx + 1];
  }
  if (tx == 0) *out = sums[0];
}

int main() {
  int* data = nullptr;
  cudaMallocManaged(&data, 65 * sizeof(int));
  int expected = 0;
  for (int i = 0; i < 64; ++i) expected += data[i] = i * i + 3;
  total<<<1, 64>>>(data, data + 64);
  cudaDeviceSynchronize();

  const bool ok = data[64] == expected;
  puts(ok ? "PASS" : "FAIL");
  return ok ? 0 : 1;
}
