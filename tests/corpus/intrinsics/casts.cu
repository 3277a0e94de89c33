#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void kernel(__nv_bfloat16* wide, half* narrow, size_t count, long long offset) {
  wide[0] = static_cast<__nv_bfloat16>(count + 1);
  wide[1] = (__nv_bfloat16)offset;
  wide[2] = __nv_bfloat16(narrow[0]);
  narrow[1] = half(wide[3]);
  narrow[2] = half(offset) + half(1.0f);
}
