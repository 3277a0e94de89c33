#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include "astport_compat/half/allow_math_overloads.h"

__device__ half max(half a, half b) { return __hgt(a, b) ? a : b; }
__device__ __hip_bfloat16 pow(__hip_bfloat16 a, __hip_bfloat16 b) { return powf(a, b); }

__global__ void kernel(half* halves, __hip_bfloat16* others, double* wide) {
  halves[0] = max(halves[0], halves[1]);
  others[0] = pow(others[0], others[1]);
  wide[0] = pow(wide[0], 2);
}
