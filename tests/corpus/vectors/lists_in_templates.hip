#include <cstdio>
#include <hip/hip_runtime.h>
#include "astport_compat/vectors/braced.h"

template <typename Vector>
__device__ Vector along_x(float length) {
  Vector result{length};
  return result;
}

template <typename Vector>
__device__ Vector in_plane(float x, float y) {
  Vector result{astport::braced<decltype(result)>(x, y)};
  return result;
}

__global__ void place(float2* flat, float4* spatial) {
  flat[threadIdx.x] = along_x<float2>(1.0f + threadIdx.x);
  spatial[threadIdx.x] = along_x<float4>(-2.0f - threadIdx.x);
  flat[8 + threadIdx.x] = in_plane<float2>(0.5f, 3.0f + threadIdx.x);
  spatial[8 + threadIdx.x] = in_plane<float4>(4.0f + threadIdx.x, 0.25f);
}

int main() {
  float2* flat = nullptr;
  hipMallocManaged(&flat, 16 * sizeof(float2));
  float4* spatial = nullptr;
  hipMallocManaged(&spatial, 16 * sizeof(float4));
  hipLaunchKernelGGL(place, dim3(1), dim3(8), 0, 0, flat, spatial);
  hipDeviceSynchronize();

  bool ok = true;
  for (int i = 0; i < 8; ++i) {
    ok = ok && flat[i].x == 1.0f + i && flat[i].y == 0;
    ok = ok && spatial[i].x == -2.0f - i && spatial[i].y == 0 && spatial[i].z == 0 && spatial[i].w == 0;
    ok = ok && flat[8 + i].x == 0.5f && flat[8 + i].y == 3.0f + i;
    ok = ok && spatial[8 + i].x == 4.0f + i && spatial[8 + i].y == 0.25f && spatial[8 + i].z == 0 && spatial[8 + i].w == 0;
  }
  puts(ok ? "PASS" : "FAIL");
  return ok ? 0 : 1;
}
