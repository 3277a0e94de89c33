// options: flags=["-std=c++11", "-Xcompiler", "-ffast-math"]
#include <cstdio>
#include <ctime>

#include "uses_string_h.h"

namespace bits {
using std::printf;
}

__global__ void count(const float* values, unsigned* out) {
  asm("mov.u32 %0, %%laneid;" : "=r"(*out));
  *out += values[0] != values[0];  // the host's -ffast-math must not fold this
  if (std::clock() < 0) bits::printf("before the start\n");
}

int main() {
  float* values;
  unsigned* out;
  cudaMallocManaged(&values, sizeof(float));
  cudaMallocManaged(&out, sizeof(unsigned));
  fill_with_ones(values);
  count<<<1, 1>>>(values, out);
  cudaDeviceSynchronize();
  puts(*out == 1 ? "PASS" : "FAIL");
}
