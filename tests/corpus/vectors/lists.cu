#include <cstdio>
#include <cuComplex.h>

#define CLEARED {0.f}

struct Ray { float2 ends[2]; int depth; };

template <class T, int N> __device__ float cleared() {
  T value = {0};
  float4 values[N] = {0};
  return value.y + values[N - 1].w;
}

__device__ float4 origin() { return {1, 2}; }

__global__ void check(bool* ok) {
  const float4 zero = CLEARED, first{5.f}, copy{first}, whole = {1, 2, 3, 4};
  const float3 named = {.x = 1, .z = 3};
  const cuFloatComplex real = {2};
  const int1 single = {7};
  const int2 flat[] = {1, 2, 3}, nested[] = {{1}, {2, 3}, make_int2(4, 5)};
  const Ray ray = {1, 2, 3, 4, 5}, none = {0};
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
  cudaMallocManaged(&ok, sizeof(bool));
  check<<<1, 1>>>(ok);
  cudaDeviceSynchronize();
  puts(*ok ? "PASS" : "FAIL");
}
