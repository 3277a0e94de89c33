// A project's own template and typedef, where HIP has something of the same name.
#include <cstdio>

template <class T>
__device__ T atomicMax(T* address, T value) {
  return *address = 2 * value;
}

typedef unsigned char uchar;
#define ullong unsigned long
const ullong kUnused = 0;

__global__ void run(float* out) {
  atomicMax(out, 3.f + uchar(1));
}

int main() {
  float* out;
  cudaMallocManaged(&out, sizeof(float));
  *out = 0;
  run<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  puts(*out == 8 ? "PASS" : "FAIL");
}
