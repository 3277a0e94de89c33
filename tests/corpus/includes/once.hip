/* The heading
   stays on top. */

// This is for printf.
#include <cstdio>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
  // the runtime
#include "astport_compat/warp/intrinsics.h"
#ifdef WITH_BLAS
#  include <hipblas/hipblas.h>
#endif

__global__ void lanes(unsigned* out) { *out = astport::activemask(); }
