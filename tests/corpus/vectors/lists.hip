#include <hip/hip_runtime.h>
#include <cstdio>
#include <hip/hip_complex.h>

#define CLEARED {}

struct Ray { float2 ends[2]; int depth; };

template <class T, int N> __device__ float cleared() {
  T value = {};
  float4 values[N] = {};
  return value.y + values[N - 1].w;
}

__device__ float4 origin() { return {1, 2, 0, 0}; }

__global__ void check(bool* ok) {
  const float4 zero = CLEARED, first{5.f}, copy{first}, whole = {1, 2, 3, 4};
  const float3 named = {1, 0, 3};
  const hipFloatComplex real = {2, 0};
  const int1 single = int1{7};
  const int2 flat[] = {int2{1, 2}, int2{3, 0}}, nested[] = {{1, 0}, {2, 3}, make_int2(4, 5)};
  const Ray ray = {float2{1, 2}, float2{3, 4}, 5}, none = {};
  const int scalars[4] = {0};
  *ok = zero.w == 0 && first.y == 0 && copy.x == 5 && whole.w == 4 && named.y == 0 && named.z == 3 &&
        real.y == 0 && single.x == 7 && sizeof flat == 16 && flat[1].x == 3 && flat[1].y == 0 &&
        nested[0].y == 0 && nested[2].y == 5 && ray.ends[1].y == 4 && ray.depth == 5 && none.ends[1].x == 0 &&
        origin().z == 0 && cleared<float2, 3>() == 0 && scalars[3] == 0;
}

// HIP's vectors allow all of this as it is.
__global__ void storage(volatile float2* out) {
  __shared__ float4 tile[8];
  union { float4 vector; float values[4]; } both;
  both.values[1] = (&tile[0].x)[1];
  out->x = both.vector.y;
}

int main() {
  bool* ok = nullptr;
  hipMallocManaged(&ok, sizeof(bool));
  hipLaunchKernelGGL(check, dim3(1), dim3(1), 0, 0, ok);
  hipDeviceSynchronize();
  puts(*ok ? "PASS" : "FAIL");
}
