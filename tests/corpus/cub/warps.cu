// CUB's warp collectives and lane helpers keep their default of 32 lanes.
#include <cstdio>
#include <cub/warp/warp_load.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

namespace lib = cub;

template <typename T>
using Scan = lib::WarpScan<T>;
#define LOADER(T) cub::WarpLoad<T, 2>
typedef cub::WarpReduce<int, 16> HalfReduce;
typedef cub::WarpReduce<int, 20> OddReduce;
#if 0
typedef cub::WarpReduce<double> SwitchedOff;
#endif

__global__ void check(const int* data, int* right) {
  using WarpReduce = cub::WarpReduce<int>;
  __shared__ WarpReduce::TempStorage for_sum[4];
  __shared__ Scan<int>::TempStorage for_scan[4];
  __shared__ LOADER(int)::TempStorage for_load[4];
  const int warp = threadIdx.x / CUB_PTX_WARP_THREADS, lane = cub::LaneId();

  const int sum = WarpReduce(for_sum[warp]).Sum(threadIdx.x);
  int before, total, items[2];
  Scan<int>(for_scan[warp]).ExclusiveSum(1, before, total);
  LOADER(int)(for_load[warp]).Load(data + 64 * warp, items);
  const bool sum_is_right = lane != 0 || sum == 496 + 1024 * warp;
  atomicAdd(right, sum_is_right && before == lane && total == 32 && items[0] == 2 * threadIdx.x);
}

int main() {
  int* data = nullptr;
  cudaMallocManaged(&data, 257 * sizeof(int));
  for (int i = 0; i < 257; ++i) data[i] = i % 256;
  check<<<1, 128>>>(data, data + 256);
  cudaDeviceSynchronize();
  puts(data[256] == 128 ? "PASS" : "FAIL");
}
