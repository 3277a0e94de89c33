#include <hip/hip_runtime.h>
#define HALF_HEADER <hip/hip_fp16.h>
#define OTHER_HEADER <cstdio>
#include HALF_HEADER
#include OTHER_HEADER

#if __has_include(<hip/hip_bf16.h>) && __has_include(<hip/hip_runtime.h>) && __has_include("astport_compat/libcudacxx/atomic.h")
__global__ void clear(__half* value) { *value = __float2half(0); }
#else
#error the twins are there
#endif
