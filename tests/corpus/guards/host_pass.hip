#include <hip/hip_runtime.h>
#include "astport_compat/device/scalar_intrinsics.h"
#include "astport_compat/runtime/cuda_target.h"
#include <cstdio>

#if defined(__HIP_DEVICE_COMPILE__) && ASTPORT_CUDA_ARCH > 0
#define BOTH __host__ __device__
#define FAST __device__ __forceinline__
#define TABLE __constant__ const
#define ON_DEVICE 1
#else
#define BOTH ASTPORT_HOST_DEVICE
#define FAST ASTPORT_HOST_DEVICE inline
#define TABLE static const
#define ON_DEVICE 0
#endif

#ifdef __HIP_DEVICE_COMPILE__
#define RESIDENT __device__
#else
#define RESIDENT
#endif

RESIDENT int start = 10;
TABLE int table[] = {10, 20};
BOTH int side() { return table[ON_DEVICE]; }
FAST int two() { return 2; }

#ifdef __HIP_DEVICE_COMPILE__
template <typename T> __device__ T bits(T x) { return astport::popc(x); }
#else
template <typename T> ASTPORT_HOST_DEVICE T bits(T x) { return __builtin_popcount(x) + 100; }
#endif

#if ASTPORT_CUDA_ARCH_LIST >= 700
__host__ __device__
#endif
int three() { return 3; }

__global__ void kernel(int* out) { *out = side() + two() + bits(7) + three(); }

int main() {
  int* out;
  hipMallocManaged(&out, sizeof(int));
  hipLaunchKernelGGL(kernel, dim3(1), dim3(1), 0, 0, out);
  hipDeviceSynchronize();
  puts(*out == 28 && side() == start && three() == 3 ? "PASS" : "FAIL");
}
