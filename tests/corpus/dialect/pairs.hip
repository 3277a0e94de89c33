#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

__attribute__((__noinline__)) __device__ void fill(half2* halves, __hip_bfloat162* others, half a, __hip_bfloat16 b) {
  halves[0] = __half2{a, a};
  halves[1] = __half2{0.0f, 0.0f};
  *others = __hip_bfloat162{b, b};
}
