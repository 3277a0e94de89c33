/* The heading
   stays on top. */

// This is for printf.
#include <cstdio>
#include <cuda_fp16.h>
#include <cuda.h>
#include "cuda_runtime.h"  // the runtime
#include <device_launch_parameters.h>
#ifdef WITH_BLAS
#  include <cublas_v2.h>
#  include <cuda_runtime.h>
#endif

__global__ void lanes(unsigned* out) { *out = __activemask(); }
