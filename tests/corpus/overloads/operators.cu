#include <cstdio>
#include <cuComplex.h>

#define BOTH inline __host__ __device__
typedef float2 Complex;

// These mean something else than HIP's.
BOTH Complex operator*(Complex a, Complex b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
BOTH Complex& operator*=(Complex& a, const Complex& b) { return a = a * b; }
BOTH Complex operator+(const Complex& a, float real) { return {a.x + real, a.y}; }
BOTH Complex operator-(float real, Complex a) { return {real - a.x, -a.y}; }
__host__ __device__ void operator+=(Complex& a, float real);
__host__ __device__ void operator+=(Complex& a, float real) { a.x += real; }
BOTH Complex operator~(Complex a) { return {a.x, -a.y}; }
BOTH Complex& operator++(Complex& a) { return a = a + 1; }
template <class Scalar> BOTH void operator-=(Complex& a, Scalar real) { a.x -= real; }

// A `short` goes to the first, and a `float` to the second.
BOTH double2 operator-(double2 a, int) { return {a.x, 1}; }
BOTH double2 operator-(double2 a, double) { return {a.x, 2}; }

namespace geometry {
BOTH float operator*(const float3& a, const float3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
BOTH float length_squared(const float3 a) { return a * a; }
}

#define FIRST_ONLY(op, T) \
  BOTH T operator op(T a, T b) { return {a.x op b.x, 0}; } \
  BOTH T operator op(T a, int b) { return {a.x op b, 0}; }
FIRST_ONLY(/, int2)
FIRST_ONLY(+, int2)

#define HEAD(T) BOTH T operator%(T a, int b)  // expect: OPERATOR_LOSES
HEAD(int3) { return {a.x % b, 0, 0}; }

// These mean the same, so it does not matter whose takes `v * 2`.
BOTH float3 operator*(float3 a, float s) { return make_float3(a.x * s, a.y * s, a.z * s); }
BOTH void operator/=(float3& a, float s) { a.x /= s; a.y /= s; a.z /= s; }

__device__ cuDoubleComplex operator+(cuDoubleComplex a, double real) { return {a.x + real, a.y}; }

#ifdef WITH_DOUBLES
BOTH double4 operator/(const double4& a, const double4&) { return a; }
#endif

BOTH bool is(Complex z, float x, float y) { return z.x == x && z.y == y; }
template <class T> BOTH T squared(const T& value) { return value * value; }

BOTH bool holds() {
  const Complex i = {0, 1};
  const int2 pair = {6, 8};
  Complex z = {1, 2};
  z *= i;
  z += 1;
  z -= 2.0;
  ++z;
  if ((double2{0, 0} - short(5)).y != 1 || (double2{0, 0} - 5.f).y != 2) return false;
  return is(z, -2, 1) && is(squared(i), -1, 0) && is(i + 1, 1, 1) && is(2.0 - i, 2, -1) && is(~i, 0, -1) &&
         geometry::length_squared(make_float3(1, 2, 2) * 2) == 36 && (pair / pair).y == 0 && (pair + 1u).y == 0;
}

__global__ void check(bool* ok) { *ok = holds() && (make_double2(0, 0) + 1).y == 0; }

int main() {
  bool* ok = nullptr;
  cudaMallocManaged(&ok, sizeof(bool));
  check<<<1, 1>>>(ok);
  cudaDeviceSynchronize();
  puts(*ok && holds() ? "PASS" : "FAIL");
}
