#include <cassert>
#include <cstdio>

__device__ int store(__device__ int* out, int value) { *out += value; }
__device__ bool insert(int* out) {
  if (*out == 0) return true;
  *out += 20;
}

// These end with a result, or do not end.
__device__ int sign(int x) {
  if (x < 0) return -1;
  else return x > 0;
}
__device__ int first_odd(int x) {
  while (true) if (++x % 2) return x;
}
__device__ int pick(int x) {
  switch (x) { case 0: return 0; default: return 1; }
}
__device__ int checked(int x) {
  if (x > 0) return x;
  assert(false);
}

__host__ __device__ int staged(int x) {
#ifdef __CUDA_ARCH__
  __shared__ int stage;
  x = stage = x;
#endif
  return x;
}

__global__ void run(int* out) {
#pragma unroll
#pragma unroll
  for (int i = 0; i < 2; ++i) store(out, staged(1));
  insert(out);
  *out += sign(1) + first_odd(0) + pick(1) + checked(1);
}

int main() {
  int* out = nullptr;
  cudaMallocManaged(&out, sizeof(int));
  *out = 0;
  run<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  puts(*out == 26 ? "PASS" : "FAIL");
}
