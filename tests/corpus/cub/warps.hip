// CUB's warp collectives and lane helpers keep their default of 32 lanes.
#include <hip/hip_runtime.h>
#include <cstdio>
#include <hipcub/hipcub.hpp>
#include "astport_compat/cub/collectives.h"
#include "astport_compat/warp/cub_lanes.h"
#include "astport_compat/warp/size.h"

namespace lib = hipcub;

template <typename T>
using Scan = lib::WarpScan<T, astport::warp_size>;
#define LOADER(T) hipcub::WarpLoad<T, 2, hipcub::WARP_LOAD_DIRECT, astport::warp_size>
typedef hipcub::WarpReduce<int, 16> HalfReduce;
typedef astport::WarpReduce<int, 20> OddReduce;
#if 0
typedef hipcub::WarpReduce<double, astport::warp_size> SwitchedOff;
#endif

__global__ void check(const int* data, int* right) {
  using WarpReduce = hipcub::WarpReduce<int, astport::warp_size>;
  __shared__ WarpReduce::TempStorage for_sum[4];
  __shared__ Scan<int>::TempStorage for_scan[4];
  __shared__ LOADER(int)::TempStorage for_load[4];
  const int warp = threadIdx.x / astport::warp_size, lane = astport::LaneId();

  const int sum = WarpReduce(for_sum[warp]).Sum(threadIdx.x);
  int before, total, items[2];
  Scan<int>(for_scan[warp]).ExclusiveSum(1, before, total);
  LOADER(int)(for_load[warp]).Load(data + 64 * warp, items);
  const bool sum_is_right = lane != 0 || sum == 496 + 1024 * warp;
  atomicAdd(right, sum_is_right && before == lane && total == 32 && items[0] == 2 * threadIdx.x);
}

int main() {
  int* data = nullptr;
  hipMallocManaged(&data, 257 * sizeof(int));
  for (int i = 0; i < 257; ++i) data[i] = i % 256;
  hipLaunchKernelGGL(check, dim3(1), dim3(128), 0, 0, data, data + 256);
  hipDeviceSynchronize();
  puts(data[256] == 128 ? "PASS" : "FAIL");
}
