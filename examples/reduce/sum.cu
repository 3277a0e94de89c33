// Sums a scaled array, one warp at a time.
#include "check.h"
#include "warp_sum.cuh"

template <typename T, int Threads>
__global__ void scaled_sum(const T* values, T scale, size_t count, T* total) {
  const size_t i = blockIdx.x * Threads + threadIdx.x;
  const T sum = warp_sum(i < count ? scale * values[i] : 0);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

int main() {
  const int n = 1000;
  const double scale = 0.5;
  float *values, *total;
  CHECK(cudaMallocManaged(&values, n * sizeof(float)));
  CHECK(cudaMallocManaged(&total, sizeof(float)));
  for (int i = 0; i < n; ++i) values[i] = i;
  *total = 0;

  scaled_sum<float, 128><<<(n + 127) / 128, 128>>>(values, scale, n, total);
  CHECK(cudaDeviceSynchronize());

  puts(*total == 249750 ? "PASS" : "FAIL");
}
