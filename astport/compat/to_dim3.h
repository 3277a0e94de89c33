// CUDA's dim3 can be made from a uint3. HIP's cannot.
#ifndef ASTPORT_TO_DIM3_H
#define ASTPORT_TO_DIM3_H

#include <hip/hip_runtime.h>

namespace astport {
__host__ __device__ inline dim3 to_dim3(uint3 size) { return dim3(size.x, size.y, size.z); }
}  // namespace astport

#endif
