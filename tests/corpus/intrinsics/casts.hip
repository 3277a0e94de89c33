#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include "astport_compat/half/bfloat16_conversions.h"

__global__ void kernel(__hip_bfloat16* wide, half* narrow, size_t count, long long offset) {
  wide[0] = static_cast<__hip_bfloat16>(astport::ull2bfloat16_rn(count + 1));
  wide[1] = (__hip_bfloat16)astport::ll2bfloat16_rn(offset);
  wide[2] = __hip_bfloat16(static_cast<float>(narrow[0]));
  narrow[1] = half(static_cast<float>(wide[3]));
  narrow[2] = half(offset) + half(1.0f);
}
