#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#ifndef NO_BF16
#include <hip/hip_bf16.h>
#endif

// This stands in for the toolkit's type, so it takes the same new name as the uses below.
#ifndef HIP_INCLUDE_HIP_HIP_BF16_H
using __hip_bfloat162 = __half2;
#endif

__global__ void copy(__hip_bfloat162* to, const __hip_bfloat162* from) { *to = *from; }
