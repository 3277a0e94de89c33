// options: flags=["-arch=sm_75"]
#include <cstdio>
#include <cuda.h>

#ifdef __CUDA_ARCH__
#define BOTH __host__ __device__
#else
#define BOTH
#endif
#define HAS_TENSOR_CORES (__CUDA_ARCH__ >= 700)

BOTH int side() {
#if !defined(__CUDA_ARCH__)
  return 1;
#elif __CUDA_ARCH__ >= 800
  return 2;
#elif HAS_TENSOR_CORES
  return __CUDA_ARCH__;
#else
  return 4;
#endif
}

#if defined(__CUDACC__) && __CUDACC_VER_MAJOR__ >= 11 && defined(__NVCC__)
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
  cudaMallocManaged(&out, sizeof(int));
#if defined(CUDA_VERSION) && CUDA_VERSION >= 11000 && defined(__DRIVER_TYPES_H__) && !defined(CUBLAS_API_H_)
  report<<<1, 1>>>(out);
#endif
  cudaDeviceSynchronize();
  puts(*out == 750 && side() == 1 && VENDOR && width() == 64 && CUDART_VERSION >= 11000 ? "PASS" : "FAIL");
}
