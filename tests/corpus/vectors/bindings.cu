#include <cstdio>

__global__ void kernel(int* out) {
  int2 pair = make_int2(1, 2);
  auto& [first, second] = pair;
  second += first;
  const auto [x, y] = pair;
  const auto block = blockIdx;
  *out = 10 * x + y + block.x;
}

int main() {
  int* out;
  cudaMallocManaged(&out, sizeof(int));
  kernel<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  auto [x, y, z] = make_float3(1, 2, 3);
  puts(*out == 13 && x + y == z ? "PASS" : "FAIL");
}
