#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime.h>
#define cudaCtxResetPersistingL2Cache() hipSuccess
#define gpuFree hipFree
#else
#include <cuda_runtime.h>
#define gpuFree cudaFree
#endif

#ifdef PROJECT_USE_HIP
#define cudaMalloc hipMalloc
typedef hipStream_t cudaStream_t;
#endif

int release(void* data) {
#if defined(__HIPCC__)
  cudaError_t status = hipDeviceSynchronize();
#else
  cudaGraphConditionalHandle unused;
  cudaError_t status = cudaDeviceSynchronize();
#endif
  // astport: off  // expect: LEFT_ALONE
#ifdef ONLY_FOR_NVIDIA
  cudaFree(data);
#endif
  // astport: on
  return status + gpuFree(data) + cudaCtxResetPersistingL2Cache();
}
