// On ROCm 6.4 each of these components goes through a helper.
#include <hip/hip_runtime.h>
#include <algorithm>
#include <cstdio>

#define AREA(shape) ((shape).x * (shape).y)
struct Plan { int3 grid; float4 weights[2]; };
struct Point { int x, y; };

constexpr int2 kTile = {8, 4};
constexpr Plan kPlan = {{1, 2, 3}, {{1, 2, 3, 4}, {5, 6, 7, 8}}};
template <class Shape> constexpr int longest(const Shape& shape) { return std::max(shape.x, shape.y); }
constexpr int depth(const int3* grid) { return grid->z; }
constexpr const int& width(const int2& shape) { return shape.x; }
__host__ __device__ constexpr int2 grown(int2 shape) {
  shape.x += 2;
  shape.y = shape.x++;
  return shape;
}
template <int N> struct Count { static const int value = N; };

static_assert(AREA(kTile) == 32 && kPlan.weights[1].w == 8 && depth(&kPlan.grid) == 3, "");
static_assert(longest(kTile) == 8 && longest(Point{1, 2}) == 2, "");
static_assert(grown(kTile).x == 11 && Count<grown(kTile).y>::value == 10, "");

__global__ void fill(int* out) {
  __shared__ int tile[kTile.y][kTile.x];
  const int rows = kTile.y;
  if constexpr (kTile.x > rows) *out = sizeof(tile) + kTile.x + grown(make_int2(*out, 0)).y;
}

int main() {
  int* out = nullptr;
  hipMallocManaged(&out, sizeof(int));
  *out = 5;
  hipLaunchKernelGGL(fill, dim3(1), dim3(1), 0, 0, out);
  hipDeviceSynchronize();
  puts(*out == 128 + 8 + 7 && &width(kTile) == &kTile.x ? "PASS" : "FAIL");
}
