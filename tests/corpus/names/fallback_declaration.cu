#include <cuda_fp16.h>
#ifndef NO_BF16
#include <cuda_bf16.h>
#endif

// This stands in for the toolkit's type, so it takes the same new name as the uses below.
#ifndef __CUDA_BF16_H__
using __nv_bfloat162 = __half2;
#endif

__global__ void copy(__nv_bfloat162* to, const __nv_bfloat162* from) { *to = *from; }
