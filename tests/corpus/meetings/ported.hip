#include <hip/hip_runtime.h>
#include "astport_compat/groups/cooperative_groups.h"
#include "astport_compat/ptx/threads.h"
#include "astport_compat/threads/barrier_votes.h"
#include "astport_compat/threads/meetings.h"
#include <cstdio>
#include <initializer_list>

__device__ __forceinline__ void meet() { astport::ptx::bar_sync(0); }

// One warp produces and three consume.
__global__ void roles(int* out) {
  __shared__ int stage[32];
  const int warp = threadIdx.x / 32, slot = threadIdx.x % 32;
  { int round; int sum; int* mine; int last; ASTPORT_BRANCHES(void())
  if (warp == 0) {
    for (round = 1; round <= 4; ++round) {
      stage[slot] = round * (slot + 1);
      ASTPORT_MEET(1);
      ASTPORT_MEET(2);
    }
    out[threadIdx.x] = 10 * (slot + 1);
  } else {
    static constexpr int rounds = 4;
    sum = 0, mine = out + threadIdx.x, (void)last;
    for (round = 1; round <= rounds; ++round) {
      ASTPORT_MEET(3);
      last = stage[slot];
      sum += last;
      ASTPORT_MEET(4);
    }
    *mine = sum;
  }
  ASTPORT_MEET_IN(__syncthreads) }
}

#define SYNC() \
  do {         \
    __syncthreads(); \
  } while (0)

template <class Item>
__global__ void early_return(Item* out) {
  __shared__ Item stage[32];
  const auto wait = [] { __syncthreads(); };
  Item value; ASTPORT_BRANCHES(void())
  if (threadIdx.x >= 32) {
    ASTPORT_MEET(1);
    out[threadIdx.x] = stage[threadIdx.x % 32];
    return;
  }
  value = 10 * (threadIdx.x + 1);
  stage[threadIdx.x] = value;
  ASTPORT_MEET(2);
  ASTPORT_MEET_IN(__syncthreads)
  out[threadIdx.x] = value;
}

__device__ float swapped(float even, float odd) {
  ASTPORT_BRANCHES(float(unsigned, float, int))
  if (threadIdx.x % 2) {
    ASTPORT_RESUME(1) return ASTPORT_MEET_WITH(1, 0xffffffff, odd, 1);
  } else {
    ASTPORT_RESUME(2) return ASTPORT_MEET_WITH(2, 0xffffffff, even, 1);
  }
  ASTPORT_MEET_IN(astport::shfl_xor_sync)
}

__global__ void lanes(int* out) {
  const int lane = threadIdx.x % 32, wanted = 10 * (lane + 1);
  bool ok = swapped(lane, 100 + lane) == (lane % 2 ? lane - 1 : 101 + lane);
  // The branch is on data, and the second warp has the one lane that objects.
  { int before; ASTPORT_BRANCHES(int(unsigned, int))
  if (out[threadIdx.x] % 20) {
    before = lane;
    ASTPORT_RESUME(1) if (ASTPORT_MEET_WITH(1, ~0u, threadIdx.x != 34)) ok = ok && threadIdx.x / 32 != 1;
    else ok = ok && threadIdx.x / 32 == 1 && before == lane;
  } else
    ASTPORT_RESUME(2) ok = ASTPORT_MEET_WITH(2, ~0u, lane >= 0) == (threadIdx.x / 32 != 1) && ok;
  ASTPORT_MEET_IN(astport::all_sync) }

  bool any; ASTPORT_BRANCHES(int(unsigned, int))
  ASTPORT_RESUME(1) ASTPORT_RESUME(2) any = lane & 1 ? ASTPORT_MEET_WITH(1, ~0u, false) : ASTPORT_MEET_WITH(2, ~0u, lane == 2);
  ASTPORT_MEET_IN(astport::any_sync)
  ok = ok && any;

  int votes;
  ASTPORT_BRANCHES(int(int))
  if (threadIdx.x < 32) ASTPORT_RESUME(1) votes = ASTPORT_MEET_WITH(1, lane < 3);
  else ASTPORT_RESUME(2) votes = ASTPORT_MEET_WITH(2, lane == 0);
  ASTPORT_MEET_IN(astport::barrier_count)
  switch (blockIdx.x) {
    default:
      ASTPORT_BRANCHES(int(unsigned, int))
      if (lane < 8) ASTPORT_RESUME(1) ok = ASTPORT_MEET_WITH(1, ~0u, lane == 9) && ok;
      else ASTPORT_RESUME(2) ok = ASTPORT_MEET_WITH(2, ~0u, lane == 9) && ok;
      ASTPORT_MEET_IN(astport::any_sync)
  }
  out[threadIdx.x] = ok && votes == 6 ? wanted : -1;
}

// The first warp is one barrier ahead of the others.
__global__ void staggered(int* out) {
  __shared__ int stage[32];
  const int lane = threadIdx.x % 32;
{ int i; ASTPORT_BRANCHES(void())
#pragma unroll
  for (i = 0; i < 1; ++i) {
    if (threadIdx.x >= 32) ASTPORT_MEET(1);
    if (threadIdx.x < 32) stage[lane] = 10 * (lane + 1);
    out[threadIdx.x] = stage[lane];
    ASTPORT_MEET(2);
  }
  if (threadIdx.x < 32) ASTPORT_MEET(3);
ASTPORT_MEET_IN(__syncthreads) }
}

// The first wavefront has exited, and so has the first lane of each warp.
__global__ void survivors(int* out) {
  const int lane = threadIdx.x % 32;
  if (threadIdx.x < 64 || lane == 0) return;
  int both;
  do {
    auto& ptx_0 = both;
    auto ptx_1 = lane % 2;
    astport::ptx::Register ptx_p;
    ptx_p = astport::ptx::setp_ne_s32(ptx_1, 0);
    ptx_0 = astport::ptx::bar_red_popc_u32(0, ptx_p);
  } while (0);
  const bool ok = astport::barrier_count(lane < 5) == 8 && astport::barrier_and(lane) && !astport::barrier_and(lane - 1) &&
                  astport::barrier_or(threadIdx.x == 127) && !astport::barrier_or(!lane) && both == 32;
  if (!ok) out[threadIdx.x] = -1;
}

int main() {
  int* out;
  hipMallocManaged(&out, 128 * sizeof(int));
  int wrong = 0;
  for (auto kernel : {roles, early_return<int>, lanes, staggered, survivors}) {
    hipLaunchKernelGGL(kernel, dim3(1), dim3(128), 0, 0, out);
    hipDeviceSynchronize();
    for (int i = 0; i < 128; ++i) wrong += out[i] != 10 * (i % 32 + 1);
  }
  puts(wrong ? "FAIL" : "PASS");
  return wrong != 0;
}
