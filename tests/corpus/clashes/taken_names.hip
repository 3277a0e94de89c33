// Global names that HIP's runtime header declares, and CUDA's does not.
#include <hip/hip_runtime.h>
__device__ int Cond_t = 1;     // expect: NAME_COLLISION
typedef unsigned long ullong;  // expect: NAME_COLLISION

namespace own {
struct ucharHolder {};
}
