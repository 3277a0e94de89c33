#include <hip/hip_runtime.h>
#include "astport_compat/language/preferred_overloads.h"
#include <cstdio>

struct Own { float x, y; };

template <class V> __device__ V operator*(V a, V b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; } ASTPORT_OPERATOR(*, double2, double2, double2) ASTPORT_OPERATOR(*, float2, float2, float2)
template <class V> __device__ V operator+(const V& a, float real) { return {a.x + real, a.y}; } ASTPORT_OPERATOR(+, float2, float2, float) ASTPORT_ANY_SCALAR_RIGHT(+, float2, float)
template <class S, class V> __device__ void operator-=(V& a, S real) { a.x -= real; } ASTPORT_OPERATOR(-=, int, double2&, int)

// Nothing here shows which types these are for. The second means what HIP's does.
template <class V> __device__ V operator/(V a, V b) { return {a.x / b.x, 0}; }  // expect: OPERATOR_LOSES
template <class V> __device__ V operator^(V a, V b) { return {a.x ^ b.x, a.y ^ b.y}; }

__global__ void check(bool* ok) {
  const float2 i = {0, 1};
  double2 z = {0, 2};
  z -= 1;
  *ok = (i * i).x == -1 && (z * z).x == -3 && (i + 1).y == 1 && (Own{0, 1} * Own{0, 1}).x == -1;
}

int main() {
  bool* ok = nullptr;
  hipMallocManaged(&ok, sizeof(bool));
  hipLaunchKernelGGL(check, dim3(1), dim3(1), 0, 0, ok);
  hipDeviceSynchronize();
  puts(*ok ? "PASS" : "FAIL");
}
