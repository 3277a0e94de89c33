// In CUDA, threadIdx and blockIdx are uint3s, which convert to dim3. HIP's convert to dim3 alone.
#ifndef ASTPORT_INDEX_H
#define ASTPORT_INDEX_H

#include <hip/hip_runtime.h>

namespace astport {

struct built_in_index : uint3 {
  __host__ __device__ explicit built_in_index(dim3 built_in) : uint3(built_in.x, built_in.y, built_in.z) {}
  __host__ __device__ operator dim3() const { return dim3(x, y, z); }
};

// It is const, as the built-in one is, so that `auto&` binds to it.
__host__ __device__ inline const built_in_index index(dim3 built_in) { return built_in_index(built_in); }

}  // namespace astport

#endif  // ASTPORT_INDEX_H
