// options: profile="pytorch", flags=["-DUSE_ROCM"]
#include <hip/hip_runtime.h>
#ifdef WITH_TORCH
#include <ATen/hip/HIPContext.h>
#include <ATen/native/hip/KernelUtils.cuh>
#include "c10/hip/HIPGuard.h"
#include <THH/THHAtomics.cuh>

void wait() {
  const at::cuda::CUDAGuard guard(0);
  C10_CUDA_CHECK(hipStreamSynchronize(c10::cuda::getCurrentCUDAStream()));
}
#endif

#if defined(USE_ROCM) && TORCH_HIP_VERSION >= 11080
int is_recent = 1;
#endif

#ifndef USE_ROCM
#define HAS_PTX
void only_nvidia() { cudaDeviceSynchronize(); }
#endif

#ifdef HAS_PTX
__device__ void prefetch(void* map) { asm("prefetch.tensormap [%0];" ::"l"(map)); }
#endif
