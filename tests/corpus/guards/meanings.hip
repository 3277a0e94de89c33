// options: flags=["-arch=sm_75"]
#include <cstdio>
#include <hip/hip_runtime.h>
#include "astport_compat/runtime/cuda_target.h"

#ifdef __HIPCC__
#define BOTH __host__ __device__
#else
#define BOTH
#endif
#define HAS_TENSOR_CORES (ASTPORT_CUDA_ARCH >= 700)

BOTH int side() {
#if !defined(__HIP_DEVICE_COMPILE__)
  return 1;
#elif ASTPORT_CUDA_ARCH >= 800
  return 2;
#elif HAS_TENSOR_CORES
  return ASTPORT_CUDA_ARCH;
#else
  return 4;
#endif
}

#if defined(__HIPCC__) && ASTPORT_NVCC_MAJOR >= 11 && defined(__HIPCC__)
__global__ void report(int* out) { *out = side(); }
#endif

#if defined(__CUDACC__) && !defined(__HIPCC__)
#define VENDOR 0
#else
#define VENDOR 1
#endif

#ifdef __CUDACC__
inline int width() { return 32; }
#endif
#ifdef __HIPCC__
inline int width() { return 64; }
#endif

int main() {
  int* out;
  hipMallocManaged(&out, sizeof(int));
#if defined(HIP_VERSION) && ASTPORT_CUDA_VERSION >= 11000 && defined(HIP_INCLUDE_HIP_HIP_RUNTIME_API_H) && !defined(HIPBLAS_H)
  hipLaunchKernelGGL(report, dim3(1), dim3(1), 0, 0, out);
#endif
  hipDeviceSynchronize();
  puts(*out == 750 && side() == 1 && VENDOR && width() == 64 && ASTPORT_CUDA_VERSION >= 11000 ? "PASS" : "FAIL");
}
