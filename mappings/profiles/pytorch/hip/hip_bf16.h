// A ROCm build of PyTorch names this header where a CUDA build names the one below.
#include <cuda_bf16.h>
typedef __nv_bfloat16 __hip_bfloat16;
