#define HALF_HEADER <cuda_fp16.h>
#define OTHER_HEADER <cstdio>
#include HALF_HEADER
#include OTHER_HEADER

#if __has_include(<cuda_bf16.h>) && __has_include("cuda_runtime.h") && __has_include(<cuda/atomic>)
__global__ void clear(__half* value) { *value = __float2half(0); }
#else
#error the twins are there
#endif
