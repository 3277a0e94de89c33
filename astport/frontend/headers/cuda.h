// clang's wrapper includes cuda.h for its version alone. nvcc does not, and code can tell.
#ifdef ASTPORT_IN_PRELUDE
#define CUDA_VERSION ASTPORT_TOOLKIT_VERSION
#else
#include_next <cuda.h>
#endif
