#ifdef __NVCC__
#pragma nv_diag_suppress 177
#endif

// A stand-in for the toolkit's header, for builds that lack it.
#ifndef __MATH_CONSTANTS_H__
#define __MATH_CONSTANTS_H__
#define APP_PI 3.14159265f
#endif

__global__ void fill(float* out) {
#ifdef __NVCC__
#pragma unroll
#endif
  for (int i = 0; i < 4; ++i) out[i] = i;
}

#if defined(__NVCC__) && !defined(__clang__)
#elif defined(__clang__) && defined(__CUDA__)
#else
#error no compiler for a GPU
#endif

#if __CUDART_API_VERSION < 11000
#error nvcc does not come here
#endif
