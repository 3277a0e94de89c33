#include <hip/hip_runtime.h>
#include "astport_compat/runtime/cuda_target.h"
#ifdef __HIP_PLATFORM_AMD__
#define TILE 64
#else
#define TILE 32
#define ROWS 4
#endif

__global__ void zeros(float* sums, unsigned x) {
#if ASTPORT_CUDA_ARCH >= 800
  asm("setmaxnreg.inc.sync.aligned.u32 240;");  // expect: INLINE_PTX
#else
  for (int i = 0; i < TILE; ++i) sums[i] = 0.0f;
  sums[0] = sums[1] = -1;
  if (x < 8) sums[2] = 0;
#endif
  sums[ROWS] = x;  // expect: HIP_UNSUPPORTED
}

__device__ float2 origin(float2 point) {
#if ASTPORT_CUDA_ARCH >= 800
  asm("setmaxnreg.dec.sync.aligned.u32 24;");  // expect: INLINE_PTX
  return point;
#else
  return make_float2(0, 0);
#endif
}
