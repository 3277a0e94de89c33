struct float4;
void scale(struct float4* values);

#define LINEAR(index) ((index).y * 8 + (index).x)

__device__ unsigned row(uint3 at) { return at.y; }
__device__ unsigned depth(dim3 size) { return size.z; }

__global__ void kernel(unsigned* out) {
  const uint3 block = blockIdx;
  const auto thread = threadIdx;
  out[threadIdx.x] = row(threadIdx) + depth(blockIdx) + depth(gridDim) + LINEAR(threadIdx) + block.x + thread.x;
}
