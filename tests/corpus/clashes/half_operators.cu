#define __CUDA_NO_HALF_OPERATORS__
#define __CUDA_NO_BFLOAT162_OPERATORS__
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__device__ half operator+(const half& a, const half& b) { return __hadd_sat(a, b); }
__device__ bool operator<=(const half& a, const half& b) { return __hleu(a, b); }
__device__ __nv_bfloat162 operator*(__nv_bfloat162 a, __nv_bfloat162 b) { return __hmul2(a, b); }
__device__ half operator*(half a, int2 b) { return __hmul(a, __int2half_rn(b.x)); }

__global__ void kernel(half* halves, __nv_bfloat162* pair) {
  if (halves[0] <= halves[1]) halves[0] = halves[0] + halves[1];
  *pair = *pair * *pair;
}
