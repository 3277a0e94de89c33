// CUDA's dim3 and uint3 convert to each other. HIP's do not.
#ifndef ASTPORT_TO_DIM3_H
#define ASTPORT_TO_DIM3_H

#include <hip/hip_runtime.h>

namespace astport {
__host__ __device__ inline dim3 to_dim3(uint3 size) { return dim3(size.x, size.y, size.z); }
__host__ __device__ inline uint3 to_uint3(dim3 size) { return make_uint3(size.x, size.y, size.z); }
}  // namespace astport

#endif
