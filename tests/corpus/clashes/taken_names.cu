// Global names and words that HIP's headers have, and CUDA's do not.
// options: flags=["-DB=4", "-DMASK2=2"]
#include <cstdio>
#define tileSize 16
#include <cooperative_groups.h>

#ifndef MASK1
#define MASK1 1
#endif

__device__ int Cond_t = 1;
typedef unsigned long ullong;
__device__ unsigned lane_mask() { return 8; }

struct texture {
  __device__ explicit texture(int shade);
  __device__ ~texture() {}
  int shade;
};
__device__ texture::texture(int shade) : shade(shade) {}
struct Material { const ::texture* texture; };

namespace own {
struct ucharHolder {};
}

__global__ void shade(ullong* out) {
  const texture wood(B);
  const Material material = {&wood};
  *out = material.texture->shade + Cond_t + lane_mask() + tileSize + MASK1 + MASK2;
}

int main() {
  ullong* texture = nullptr;
  cudaMallocManaged(&texture, sizeof(ullong));
  shade<<<1, 1>>>(texture);
  cudaDeviceSynchronize();
  puts(*texture == 32 ? "PASS" : "FAIL");
}
