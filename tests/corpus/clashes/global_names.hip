// A project's own template and typedef, where HIP has something of the same name.
#include <hip/hip_runtime.h>
#include "astport_compat/language/preferred_overloads.h"
#include <cstdio>

template <class T>
__device__ T atomicMax(T* address, T value) {
  return *address = 2 * value;
} __device__ inline float ASTPORT_PREFERRED atomicMax(float * p0, float p1) { return atomicMax<float>(p0, p1); }

typedef unsigned char uchar;
#define ullong unsigned long
const ullong kUnused = 0;

__global__ void run(float* out) {
  atomicMax(out, 3.f + uchar(1));
}

int main() {
  float* out;
  hipMallocManaged(&out, sizeof(float));
  *out = 0;
  hipLaunchKernelGGL(run, dim3(1), dim3(1), 0, 0, out);
  hipDeviceSynchronize();
  puts(*out == 8 ? "PASS" : "FAIL");
}
