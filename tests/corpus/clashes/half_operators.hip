#include <hip/hip_runtime.h>
#define __CUDA_NO_HALF_OPERATORS__
#define __CUDA_NO_BFLOAT162_OPERATORS__
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include "astport_compat/half/arithmetic.h"
#include "astport_compat/half/conversions.h"
#include "astport_compat/language/preferred_overloads.h"

__device__ half ASTPORT_PREFERRED operator+(const half& a, const half& b) { return astport::hadd_sat(a, b); }
__device__ bool ASTPORT_PREFERRED operator<=(const half& a, const half& b) { return __hleu(a, b); }
__device__ __hip_bfloat162 ASTPORT_PREFERRED operator*(__hip_bfloat162 a, __hip_bfloat162 b) { return __hmul2(a, b); }
__device__ half operator*(half a, int2 b) { return __hmul(a, astport::int2half_rn(b.x)); }

__global__ void kernel(half* halves, __hip_bfloat162* pair) {
  if (halves[0] <= halves[1]) halves[0] = halves[0] + halves[1];
  *pair = *pair * *pair;
}
