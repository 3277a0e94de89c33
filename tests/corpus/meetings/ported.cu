#include <cooperative_groups.h>
#include <cstdio>
#include <initializer_list>

__device__ __forceinline__ void meet() { asm volatile("bar.sync 0;" ::: "memory"); }

// One warp produces and three consume.
__global__ void roles(int* out) {
  __shared__ int stage[32];
  const int warp = threadIdx.x / 32, slot = threadIdx.x % 32;
  if (warp == 0) {
    for (int round = 1; round <= 4; ++round) {
      stage[slot] = round * (slot + 1);
      meet();
      asm volatile("bar.sync 0;");
    }
    out[threadIdx.x] = 10 * (slot + 1);
  } else {
    constexpr int rounds = 4;
    int sum = 0, *mine = out + threadIdx.x, last;
    for (int round = 1; round <= rounds; ++round) {
      __syncthreads();
      last = stage[slot];
      sum += last;
      cooperative_groups::this_thread_block().sync();
    }
    *mine = sum;
  }
}

#define SYNC() \
  do {         \
    __syncthreads(); \
  } while (0)

template <class Item>
__global__ void early_return(Item* out) {
  __shared__ Item stage[32];
  const auto wait = [] { __syncthreads(); };
  if (threadIdx.x >= 32) {
    SYNC();
    out[threadIdx.x] = stage[threadIdx.x % 32];
    return;
  }
  const Item value = 10 * (threadIdx.x + 1);
  stage[threadIdx.x] = value;
  wait();
  out[threadIdx.x] = value;
}

__device__ float swapped(float even, float odd) {
  if (threadIdx.x % 2) {
    return __shfl_xor_sync(0xffffffff, odd, 1);
  } else {
    return __shfl_xor_sync(0xffffffff, even, 1);
  }
}

__global__ void lanes(int* out) {
  const int lane = threadIdx.x % 32, wanted = 10 * (lane + 1);
  bool ok = swapped(lane, 100 + lane) == (lane % 2 ? lane - 1 : 101 + lane);
  // The branch is on data, and the second warp has the one lane that objects.
  if (out[threadIdx.x] % 20) {
    const int before = lane;
    if (__all_sync(~0u, threadIdx.x != 34)) ok = ok && threadIdx.x / 32 != 1;
    else ok = ok && threadIdx.x / 32 == 1 && before == lane;
  } else
    ok = __all_sync(~0u, lane >= 0) == (threadIdx.x / 32 != 1) && ok;

  const bool any = lane & 1 ? __any_sync(~0u, false) : __any_sync(~0u, lane == 2);
  ok = ok && any;

  int votes;
  if (threadIdx.x < 32) votes = __syncthreads_count(lane < 3);
  else votes = __syncthreads_count(lane == 0);
  switch (blockIdx.x) {
    default:
      if (lane < 8) ok = __any_sync(~0u, lane == 9) && ok;
      else ok = __any_sync(~0u, lane == 9) && ok;
  }
  out[threadIdx.x] = ok && votes == 6 ? wanted : -1;
}

// The first warp is one barrier ahead of the others.
__global__ void staggered(int* out) {
  __shared__ int stage[32];
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int i = 0; i < 1; ++i) {
    if (threadIdx.x >= 32) __syncthreads();
    if (threadIdx.x < 32) stage[lane] = 10 * (lane + 1);
    out[threadIdx.x] = stage[lane];
    __syncthreads();
  }
  if (threadIdx.x < 32) __syncthreads();
}

// The first wavefront has exited, and so has the first lane of each warp.
__global__ void survivors(int* out) {
  const int lane = threadIdx.x % 32;
  if (threadIdx.x < 64 || lane == 0) return;
  int both;
  asm("{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }" : "=r"(both) : "r"(lane % 2));
  const bool ok = __syncthreads_count(lane < 5) == 8 && __syncthreads_and(lane) && !__syncthreads_and(lane - 1) &&
                  __syncthreads_or(threadIdx.x == 127) && !__syncthreads_or(!lane) && both == 32;
  if (!ok) out[threadIdx.x] = -1;
}

int main() {
  int* out;
  cudaMallocManaged(&out, 128 * sizeof(int));
  int wrong = 0;
  for (auto kernel : {roles, early_return<int>, lanes, staggered, survivors}) {
    kernel<<<1, 128>>>(out);
    cudaDeviceSynchronize();
    for (int i = 0; i < 128; ++i) wrong += out[i] != 10 * (i % 32 + 1);
  }
  puts(wrong ? "FAIL" : "PASS");
  return wrong != 0;
}
