#include <cuda_bf16.h>
#include <cuda_fp16.h>

__device__ half max(half a, half b) { return __hgt(a, b) ? a : b; }
__device__ __nv_bfloat16 pow(__nv_bfloat16 a, __nv_bfloat16 b) { return powf(a, b); }

__global__ void kernel(half* halves, __nv_bfloat16* others, double* wide) {
  halves[0] = max(halves[0], halves[1]);
  others[0] = pow(others[0], others[1]);
  wide[0] = pow(wide[0], 2);
}
