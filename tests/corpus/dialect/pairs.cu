#include <cuda_bf16.h>
#include <cuda_fp16.h>

__attribute__((__noinline__)) __device__ void fill(half2* halves, __nv_bfloat162* others, half a, __nv_bfloat16 b) {
  halves[0] = {a, a};
  halves[1] = {0.0f, 0.0f};
  *others = {b, b};
}
