// The port does not define the project's switch, so its warps have 32 lanes.
#include <hip/hip_runtime.h>
#include "astport_compat/warp/intrinsics.h"
#ifdef MYLIB_USE_ROCM
#define WARP_SIZE 64  // expect: MIXED_WARP_WIDTHS
#else
#define WARP_SIZE 32
#endif

__device__ int first_of_warp(int value) { return astport::shfl_sync(0xffffffff, value, 0, WARP_SIZE); }
