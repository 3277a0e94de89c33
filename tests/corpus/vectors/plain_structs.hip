#include <hip/hip_runtime.h>
#include <hip/hip_vector_types.h>
#include "astport_compat/vectors/builtin_index.h"

void scale(float4* values);

#define LINEAR(index) ((index).y * 8 + (index).x)

__device__ unsigned row(uint3 at) { return at.y; }
__device__ unsigned depth(dim3 size) { return size.z; }

__global__ void kernel(unsigned* out) {
  const uint3 block = astport::index(blockIdx);
  const auto thread = astport::index(threadIdx);
  out[threadIdx.x] = row(astport::index(threadIdx)) + depth(astport::index(blockIdx)) + depth(gridDim) + LINEAR(astport::index(threadIdx)) + block.x + thread.x;
}
