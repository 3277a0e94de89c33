// Without cuda.h these were false under nvcc, and stay so.
#include <hip/hip_runtime.h>
#ifdef __cuda_cuda_h__
#error the driver's header is not included
#endif
#if CUDA_VERSION >= 9000
int has_version;
#endif
