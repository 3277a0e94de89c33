#include <hip/hip_runtime.h>
#include "astport_compat/runtime/cuda_target.h"
#ifdef __NVCC__
#pragma nv_diag_suppress 177
#endif

// A stand-in for the toolkit's header, for builds that lack it.
#ifndef HIP_MATH_CONSTANTS_H
#define HIP_MATH_CONSTANTS_H
#define APP_PI 3.14159265f
#endif

__global__ void fill(float* out) {
#ifdef __HIPCC__
#pragma unroll
#endif
  for (int i = 0; i < 4; ++i) out[i] = i;
}

#if defined(__HIPCC__) && !defined(__clang__)
#elif defined(__clang__) && defined(__HIP__)
#else
#error no compiler for a GPU
#endif

#if ASTPORT_CUDA_VERSION < 11000
#error nvcc does not come here
#endif
