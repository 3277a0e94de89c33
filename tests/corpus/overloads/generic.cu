#include <cstdio>

struct Own { float x, y; };

template <class V> __device__ V operator*(V a, V b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
template <class V> __device__ V operator+(const V& a, float real) { return {a.x + real, a.y}; }
template <class S, class V> __device__ void operator-=(V& a, S real) { a.x -= real; }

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
  cudaMallocManaged(&ok, sizeof(bool));
  check<<<1, 1>>>(ok);
  cudaDeviceSynchronize();
  puts(*ok ? "PASS" : "FAIL");
}
