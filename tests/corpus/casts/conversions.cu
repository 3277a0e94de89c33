#include <cstdint>
#include <cuda_fp16.h>
#include <cuda_bf16.h>

namespace maths { typedef long index_t; __global__ void at(index_t i) {} }
class Secret { typedef short Small; public: template <typename T> friend struct Opener; };
enum Mode { kFast };
struct Base {};
struct Derived : Base {};
typedef float real;

template <typename T, int N> __global__ void axpy(T*, T, size_t) {}
template <typename T> __global__ void deduced(T*, uint8_t) {}
template <typename... Values> __global__ void many(long, Values...) {}
template <typename T> __global__ void pair(T, size_t) {}
template <typename T> __global__ void pair(T, T) {}
__global__ void plain(const float*, const void*, int, float, unsigned) {}
__global__ void objects(Base*, __half, __nv_bfloat16) {}

template <typename T>
void inside(T* y, T a, int n) {
  axpy<T, 4><<<1, 1>>>(y, a, n);
  pair<<<1, 1>>>(a, n);
}

#define FILL(value) plain<<<1, 1>>>(nullptr, nullptr, value, 1, 1);

void run(dim3 grid, float* y, double a, int n, Derived* derived, size_t size) {
  float values[4];
  axpy<float, 4><<<grid, n / 2>>>(y, a, n);
  axpy<real, 4><<<grid, grid>>>(y, a, size);
  deduced<<<grid, grid>>>(y, n + 1);
  many<<<grid, grid>>>(n, n, a);
  pair<<<grid, grid>>>(size, n);
  maths::at<<<grid, grid>>>(n);
  plain<<<grid, grid>>>(y, y, kFast, 2, 3);
  plain<<<grid, grid>>>(values, NULL, 2.0, 0.1, -1);
  plain<<<grid, grid>>>(0, 0, n < 1, n > (2), sizeof(int));
  objects<<<grid, grid>>>(derived, 1.5f, 2.5f);
  FILL(size) FILL(n)
}
