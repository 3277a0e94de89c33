// In CUDA, threadIdx and blockIdx are uint3s, which convert to dim3. HIP's convert to dim3 alone.
#ifndef ASTPORT_INDEX_H
#define ASTPORT_INDEX_H

#include <hip/hip_runtime.h>

namespace astport {

struct index : uint3 {
  __host__ __device__ explicit index(dim3 built_in) : uint3(built_in.x, built_in.y, built_in.z) {}
  __host__ __device__ operator dim3() const { return dim3(x, y, z); }
};

}  // namespace astport

#endif  // ASTPORT_INDEX_H
