#include <hip/hip_runtime.h>
#include "astport_compat/vectors/builtin_index.h"
#include "astport_compat/vectors/dim3_conversions.h"
#include <cstdio>

__global__ void measure(unsigned* out) {
  const uint3 thread = astport::index(threadIdx), block = astport::to_uint3(blockDim);
  const dim3 position = astport::to_dim3(thread), grid = gridDim;
  const uint3 blocks = astport::to_uint3(grid);
  *out = position.x + block.x + blocks.x + dim3(astport::to_dim3(blocks)).y;
}

int main() {
  unsigned* out;
  hipMallocManaged(&out, sizeof(unsigned));
  const dim3 grid = astport::to_dim3(make_uint3(1, 1, 1));
  hipLaunchKernelGGL(measure, grid, astport::to_dim3(make_uint3(1, 1, 1)), 0, 0, out);
  hipDeviceSynchronize();
  puts(*out == 3 ? "PASS" : "FAIL");
}
