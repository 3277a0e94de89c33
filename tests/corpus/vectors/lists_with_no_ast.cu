// Lists and conversions that the parse does not see, or sees only at some distance.
#include <cstdio>

typedef float4 colour;
struct Range { uint3 low; dim3 size; };
#define ONLY_X(T, x) T{x}

template <class V> __host__ __device__ V along(float x) { return {x}; }
template <class V> __host__ __device__ float last(V v) { return v.y; }

#ifdef OTHER_BUILD
__device__ colour tint(float r, float g) {
  colour c = {r, g};
  int2 pairs[] = {1, 2, 3};
  c = {r};
  return {r, g, 1};
}
#endif

const int2 table[] = {
    0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24,
    25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49,
    50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74,
    75, 76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95, 96, 97, 98};

int main() {
  Range range = {make_uint3(1, 2, 3), dim3(4, 5, 6)};
  range.size = range.low;
  bool ok = range.size.z == 3 && table[49].x == 98 && table[49].y == 0;
  ok = ok && last(ONLY_X(float2, 3.f)) == 0 && last(ONLY_X(float4, 3.f)) == 0;
  ok = ok && last(along<float2>(2)) == 0 && along<float3>(2).x == 2 && along<float>(2) == 2;
  puts(ok ? "PASS" : "FAIL");
}
