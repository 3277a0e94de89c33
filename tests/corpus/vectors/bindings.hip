#include <hip/hip_runtime.h>
#include "astport_compat/vectors/builtin_index.h"
#include <cstdio>

__global__ void kernel(int* out) {
  int2 pair = make_int2(1, 2);
  auto& [first, second] = pair;
  second += first;
  const auto [x, y] = pair;
  const auto block = astport::index(blockIdx);
  *out = 10 * x + y + block.x;
}

int main() {
  int* out;
  hipMallocManaged(&out, sizeof(int));
  hipLaunchKernelGGL(kernel, dim3(1), dim3(1), 0, 0, out);
  hipDeviceSynchronize();
  auto [x, y, z] = make_float3(1, 2, 3);
  puts(*out == 13 && x + y == z ? "PASS" : "FAIL");
}
