// clang's wrapper includes cuda.h for its version and two types. nvcc does not, and code can tell.
#ifdef ASTPORT_IN_PRELUDE
#define CUDA_VERSION ASTPORT_TOOLKIT_VERSION
#include <stdint.h>
typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
#else
#include_next <cuda.h>
#endif
