// What nvcc gives every CUDA file before its first line. Only astport's parse reads this.
#define ASTPORT_IN_PRELUDE
// clang gives these types of its own, which cannot be copied.
#define threadIdx __clang_threadIdx
#define blockIdx __clang_blockIdx
#define blockDim __clang_blockDim
#define gridDim __clang_gridDim
#include <__clang_cuda_builtin_vars.h>
#undef threadIdx
#undef blockIdx
#undef blockDim
#undef gridDim
#include <__clang_cuda_runtime_wrapper.h>
#undef ASTPORT_IN_PRELUDE

extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;

// It is a keyword to both compilers, so `__attribute__((__noinline__))` is valid too.
#undef __noinline__

#include <assert.h>
#include <math.h>
#include <new>
#include <time.h>

// clang knows the attribute only for HIP, and would make such a variable the host's.
#undef __managed__
#define __managed__ __device__

// clang's wrappers have it under another name.
__device__ int __signbit(double);

// nvcc has these on the host too.
#define ASTPORT_MIN_MAX(Result, A, B) \
  __host__ Result min(A, B);          \
  __host__ Result max(A, B);
#define ASTPORT_MIN_MAX_OF(Wide, Other) \
  ASTPORT_MIN_MAX(Other, Other, Other)  \
  ASTPORT_MIN_MAX(Wide, Wide, Wide)     \
  ASTPORT_MIN_MAX(Wide, Wide, Other)    \
  ASTPORT_MIN_MAX(Wide, Other, Wide)
ASTPORT_MIN_MAX_OF(unsigned, int)
ASTPORT_MIN_MAX_OF(unsigned long, long)
ASTPORT_MIN_MAX_OF(unsigned long long, long long)
ASTPORT_MIN_MAX_OF(double, float)
#undef ASTPORT_MIN_MAX_OF
#undef ASTPORT_MIN_MAX
