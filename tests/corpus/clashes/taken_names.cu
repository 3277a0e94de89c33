// Global names that HIP's runtime header declares, and CUDA's does not.
__device__ int Cond_t = 1;     // expect: NAME_COLLISION
typedef unsigned long ullong;  // expect: NAME_COLLISION

namespace own {
struct ucharHolder {};
}
