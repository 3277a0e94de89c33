#include <hip/hip_runtime.h>
#include <cstdint>
#include <hip/hip_fp16.h>
#include <hip/hip_bf16.h>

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
__global__ void objects(Base*, __half, __hip_bfloat16) {}

template <typename T>
void inside(T* y, T a, int n) {
  hipLaunchKernelGGL(HIP_KERNEL_NAME(axpy<T, 4>), dim3(1), dim3(1), 0, 0, y, a, static_cast<size_t>(n));
  hipLaunchKernelGGL(pair, dim3(1), dim3(1), 0, 0, a, n);
}

#define FILL(value) hipLaunchKernelGGL(plain, dim3(1), dim3(1), 0, 0, nullptr, nullptr, value, 1, 1);

void run(dim3 grid, float* y, double a, int n, Derived* derived, size_t size) {
  float values[4];
  hipLaunchKernelGGL(HIP_KERNEL_NAME(axpy<float, 4>), grid, dim3(n / 2), 0, 0, y, static_cast<float>(a), static_cast<size_t>(n));
  hipLaunchKernelGGL(HIP_KERNEL_NAME(axpy<real, 4>), grid, grid, 0, 0, y, static_cast<real>(a), size);
  hipLaunchKernelGGL(deduced, grid, grid, 0, 0, y, static_cast<uint8_t>(n + 1));
  hipLaunchKernelGGL(many, grid, grid, 0, 0, static_cast<long>(n), n, a);
  hipLaunchKernelGGL(pair, grid, grid, 0, 0, size, n);
  hipLaunchKernelGGL(maths::at, grid, grid, 0, 0, static_cast<maths::index_t>(n));
  hipLaunchKernelGGL(plain, grid, grid, 0, 0, y, static_cast<const void*>(y), static_cast<int>(kFast), 2, 3);
  hipLaunchKernelGGL(plain, grid, grid, 0, 0, values, NULL, 2.0, static_cast<float>(0.1), static_cast<unsigned int>(-1));
  hipLaunchKernelGGL(plain, grid, grid, 0, 0, 0, 0, static_cast<int>(n < 1), static_cast<float>(n > (2)), static_cast<unsigned int>(sizeof(int)));
  hipLaunchKernelGGL(objects, grid, grid, 0, 0, static_cast<Base*>(derived), static_cast<__half>(1.5f), static_cast<__hip_bfloat16>(2.5f));
  FILL(size) FILL(n)
}
