#include <hip/hip_runtime.h>
#include "astport_compat/language/preferred_overloads.h"
#include "astport_compat/runtime/cuda_target.h"
#include "astport_compat/runtime/undefine_macros.h"
#include <cstdio>

constexpr unsigned MASK1 = 0xf, MASK2 = 0xf0;

static __device__ float ASTPORT_PREFERRED atomicMax(float* address, float value);

static __device__ float ASTPORT_PREFERRED atomicMax(float* address, float value) {
  return __int_as_float(atomicMax(reinterpret_cast<int*>(address), __float_as_int(value + 100)));
}

namespace {
__device__ size_t ASTPORT_PREFERRED atomicAdd(size_t* address, size_t value) {
  return ::atomicAdd(reinterpret_cast<unsigned long long*>(address), 2 * value);
}
}  // namespace

__device__ unsigned ASTPORT_PREFERRED __lanemask_lt() { return (1u << threadIdx.x % 32) - 1; }

// These meet nothing of HIP's.
__device__ float2 atomicMin(float2* address, float2) { return *address; }
template <typename T> __device__ T atomicMin(T* address, T, int) { return *address; }
struct Counter {
  __device__ float atomicMax(float* address, float) { return *address; }
};
#if defined(__HIP_DEVICE_COMPILE__) && ASTPORT_CUDA_ARCH < 600
__device__ double atomicAdd(double* address, double value);
#endif

struct Results { float peak; size_t total; unsigned mask; };

__global__ void kernel(Results* results) {
  atomicMax(&results->peak, float(threadIdx.x));
  atomicAdd(&results->total, size_t(1));
  if (threadIdx.x == 38) results->mask = (__lanemask_lt() & MASK2) | MASK1;
}

int main() {
  Results* results;
  hipMallocManaged(&results, sizeof(Results));
  *results = {};
  hipLaunchKernelGGL(kernel, dim3(1), dim3(64), 0, 0, results);
  hipDeviceSynchronize();
  puts(results->peak == 163 && results->total == 128 && results->mask == 0x3f ? "PASS" : "FAIL");
}
