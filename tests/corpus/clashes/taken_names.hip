// Global names and words that HIP's headers have, and CUDA's do not.
// options: flags=["-DB=4", "-DMASK2=2"]
#pragma push_macro("B")
#undef B
#pragma push_macro("MASK2")
#undef MASK2
#include <hip/hip_runtime.h>
#include "astport_compat/runtime/undefine_macros.h"
#pragma pop_macro("B")
#pragma pop_macro("MASK2")
#include <cstdio>
#define tileSize 16
#pragma push_macro("B")
#undef B
#pragma push_macro("MASK2")
#undef MASK2
#pragma push_macro("tileSize")
#undef tileSize
#include "astport_compat/groups/cooperative_groups.h"
#pragma pop_macro("B")
#pragma pop_macro("MASK2")
#pragma pop_macro("tileSize")

#ifndef MASK1
#define MASK1 1
#endif

__device__ int own_Cond_t = 1;
typedef unsigned long own_ullong;
__device__ unsigned own_lane_mask() { return 8; }

struct own_texture {
  __device__ explicit own_texture(int shade);
  __device__ ~own_texture() {}
  int shade;
};
__device__ own_texture::own_texture(int shade) : shade(shade) {}
struct Material { const ::own_texture* texture; };

namespace own {
struct ucharHolder {};
}

__global__ void shade(own_ullong* out) {
  const own_texture wood(B);
  const Material material = {&wood};
  *out = material.texture->shade + own_Cond_t + own_lane_mask() + tileSize + MASK1 + MASK2;
}

int main() {
  own_ullong* texture = nullptr;
  hipMallocManaged(&texture, sizeof(own_ullong));
  hipLaunchKernelGGL(shade, dim3(1), dim3(1), 0, 0, texture);
  hipDeviceSynchronize();
  puts(*texture == 32 ? "PASS" : "FAIL");
}
