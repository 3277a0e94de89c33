// options: flags=["-std=c++11", "-Xcompiler", "-ffast-math"]
#include <hip/hip_runtime.h>
#include <string.h>
#include "astport_compat/language/c_library.h"
#include "astport_compat/ptx/threads.h"
#include <cstdio>
#include <ctime>

#include "uses_string_h.h"

namespace bits {
using std::printf;
}

__global__ void count(const float* values, unsigned* out) {
  *out = astport::ptx::laneid();
  *out += values[0] != values[0];  // the host's -ffast-math must not fold this
  if (std::clock() < 0) bits::printf("before the start\n");
}

int main() {
  float* values;
  unsigned* out;
  hipMallocManaged(&values, sizeof(float));
  hipMallocManaged(&out, sizeof(unsigned));
  fill_with_ones(values);
  hipLaunchKernelGGL(count, 1, 1, 0, 0, values, out);
  hipDeviceSynchronize();
  puts(*out == 1 ? "PASS" : "FAIL");
}
