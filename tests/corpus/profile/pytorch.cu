// options: profile="pytorch", flags=["-DUSE_ROCM"]
#include <cuda.h>
#ifdef WITH_TORCH
#include <ATen/cuda/CUDAContext.h>
#include <ATen/native/cuda/KernelUtils.cuh>
#include "c10/cuda/CUDAGuard.h"
#include <THC/THCAtomics.cuh>

void wait() {
  const at::cuda::CUDAGuard guard(0);
  C10_CUDA_CHECK(cudaStreamSynchronize(c10::cuda::getCurrentCUDAStream()));
}
#endif

#if defined(USE_CUDA) && CUDA_VERSION >= 11080
int is_recent = 1;
#endif

#ifndef USE_ROCM
#define HAS_PTX
void only_nvidia() { cudaDeviceSynchronize(); }
#endif

#ifdef HAS_PTX
__device__ void prefetch(void* map) { asm("prefetch.tensormap [%0];" ::"l"(map)); }
#endif
