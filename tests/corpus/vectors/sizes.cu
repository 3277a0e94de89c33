#include <cstdio>

__global__ void measure(unsigned* out) {
  const uint3 thread = threadIdx, block = blockDim;
  const dim3 position = thread, grid = gridDim;
  const uint3 blocks = grid;
  *out = position.x + block.x + blocks.x + dim3(blocks).y;
}

int main() {
  unsigned* out;
  cudaMallocManaged(&out, sizeof(unsigned));
  const dim3 grid = make_uint3(1, 1, 1);
  measure<<<grid, make_uint3(1, 1, 1)>>>(out);
  cudaDeviceSynchronize();
  puts(*out == 3 ? "PASS" : "FAIL");
}
