#include <cstdio>

struct Sum { int value = 0; };

__global__ void exchange(int* out) {
  __shared__ Sum sums[2][32];
  __shared__ __align__(16) dim3 shape;
  extern __shared__ int sized[64];
  sums[threadIdx.x / 32][threadIdx.x % 32].value = threadIdx.x;
  static __shared__ alignas(16) char aligned[4];
  sized[threadIdx.x] = 1 + reinterpret_cast<size_t>(aligned) % 16;
  if (threadIdx.x == 0) shape.x = sizeof(sums);
  __syncthreads();
  if (threadIdx.x == 1) *out = sums[1][31].value + shape.x + sized[63];
}

int main() {
  int* out = nullptr;
  cudaMallocManaged(&out, sizeof(int));
  exchange<<<1, 64>>>(out);
  cudaDeviceSynchronize();
  puts(*out == 63 + 256 + 1 ? "PASS" : "FAIL");
}
