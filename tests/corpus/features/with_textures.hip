// options: arch="gfx1100"
#include <hip/hip_runtime.h>
__global__ void sample(hipTextureObject_t image, float* out) { *out = tex2D<float>(image, 0, 0); }
