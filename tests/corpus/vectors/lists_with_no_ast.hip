// Lists and conversions that the parse does not see, or sees only at some distance.
#include <hip/hip_runtime.h>
#include "astport_compat/vectors/braced.h"
#include "astport_compat/vectors/dim3_conversions.h"
#include <cstdio>

typedef float4 colour;
struct Range { uint3 low; dim3 size; };
#define ONLY_X(T, x) T{x}

template <class V> __host__ __device__ V along(float x) { return astport::braced<V>(x); }
template <class V> __host__ __device__ float last(V v) { return v.y; }

#ifdef OTHER_BUILD
__device__ colour tint(float r, float g) {
  colour c = {r, g, 0, 0};
  int2 pairs[] = {int2{1, 2}, int2{3, 0}};
  c = {r, 0, 0, 0};
  return {r, g, 1, 0};
}
#endif

const int2 table[] = {
    int2{0,  1},  int2{2,  3},  int2{4,  5},  int2{6,  7},  int2{8,  9},  int2{10, 11}, int2{12, 13}, int2{14, 15}, int2{16, 17}, int2{18, 19}, int2{20, 21}, int2{22, 23}, int2{24,
    25}, int2{26, 27}, int2{28, 29}, int2{30, 31}, int2{32, 33}, int2{34, 35}, int2{36, 37}, int2{38, 39}, int2{40, 41}, int2{42, 43}, int2{44, 45}, int2{46, 47}, int2{48, 49},
    int2{50, 51}, int2{52, 53}, int2{54, 55}, int2{56, 57}, int2{58, 59}, int2{60, 61}, int2{62, 63}, int2{64, 65}, int2{66, 67}, int2{68, 69}, int2{70, 71}, int2{72, 73}, int2{74,
    75}, int2{76, 77}, int2{78, 79}, int2{80, 81}, int2{82, 83}, int2{84, 85}, int2{86, 87}, int2{88, 89}, int2{90, 91}, int2{92, 93}, int2{94, 95}, int2{96, 97}, int2{98, 0}};

int main() {
  Range range = {make_uint3(1, 2, 3), dim3(4, 5, 6)};
  range.size = astport::to_dim3(range.low);
  bool ok = range.size.z == 3 && table[49].x == 98 && table[49].y == 0;
  ok = ok && last(ONLY_X(float2, 3.f)) == 0 && last(ONLY_X(float4, 3.f)) == 0;
  ok = ok && last(along<float2>(2)) == 0 && along<float3>(2).x == 2 && along<float>(2) == 2;
  puts(ok ? "PASS" : "FAIL");
}
