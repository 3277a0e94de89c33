#include <cooperative_groups.h>
#include <cuda/barrier>
namespace cg = cooperative_groups;

__device__ void produce(int* stage) {
  stage[threadIdx.x] = 1;
  __syncthreads();
}

__device__ int consume(const int* stage) {
  __syncthreads();
  return stage[0];
}

__device__ int warp_number() { return threadIdx.x >> 5; }

__global__ void through_helpers(int* out) {
  if (warp_number() == 0) produce(out);
  if (warp_number() != 0) out[1] = consume(out);  // expect: WARP_DIVERGENCE
}

__global__ void by_switch(int* out) {
  switch (threadIdx.x / warpSize) {
    case 0:
      produce(out);
      break;
    default:
      out[1] = consume(out);  // expect: WARP_DIVERGENCE
  }
}

__global__ void by_rows(int* out) {
  bool produces = false;
  if (threadIdx.y == 0) produces = true;
  if (produces) produce(out);
  else out[1] = consume(out);  // expect: WARP_DIVERGENCE
}

__global__ void whole_wavefronts(int* out, int mode) {
  const int rank = threadIdx.y * blockDim.x + threadIdx.x;
  if (warp_number() < 2) produce(out);
  else out[1] = consume(out);
  if (rank / 32 >= 4) produce(out);
  else out[1] = consume(out);
  if (mode + blockIdx.x) produce(out);
  else out[1] = consume(out);
}

__device__ int sum(unsigned mask, int value) { return value + __shfl_down_sync(mask, value, 1); }

__global__ void warp_functions(int* out, int rows) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const int lane = threadIdx.x % 32, row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  int value = out[threadIdx.x];
  if (row < rows) value = sum(~0u, value);
  else value = sum(~0u, 0);
  if (lane < 16) value = sum(0x0000ffff, value);
  else value = sum(0xffff0000, value);
  if (value > 0) value = __shfl_sync(__activemask(), value, 0);
  else value = __shfl_sync(__activemask(), value, 1);
  if (value > 0) value = sum(~0u, value);
  else value = sum(~0u, -value);  // expect: WARP_DIVERGENCE
  if (lane & 1) value = warp.shfl(value, 0);
  else value = warp.shfl(value, 1);  // expect: WARP_DIVERGENCE
  out[threadIdx.x] = value;
}

__global__ void by_polling(cuda::barrier<cuda::thread_scope_block>* barrier) {
  if (threadIdx.x == 0) (void)barrier->arrive();
  barrier->arrive_and_wait();
  __syncthreads();
}

__global__ void polling_roles(cuda::barrier<cuda::thread_scope_block>* barrier) {
  if (threadIdx.x < 32) barrier->arrive_and_wait();
  else (void)barrier->arrive();  // expect: POLLING_BARRIER
}

struct Role {
  int warp;
  __device__ Role() : warp(__shfl_sync(~0u, threadIdx.x / 32, 0)) {}
  __device__ bool produces() const { return warp == 0; }
};

__global__ void by_a_member(int* out) {
  if (Role().produces()) produce(out);
  else out[1] = consume(out);  // expect: WARP_DIVERGENCE
}
