// CUB's collectives have 32 lanes in blocks that do not fill their wavefronts, and take counts of valid items beyond both ends.
#include <hip/hip_runtime.h>
#include <cstdio>
#include <hipcub/hipcub.hpp>
#include "astport_compat/cub/collectives.h"
#include "astport_compat/cub/radix_sort.h"
#include "astport_compat/cub/tiles.h"
#include "astport_compat/warp/cub_lanes.h"
#include "astport_compat/warp/size.h"

constexpr int kItems = 4;
#define INT_AND_TWO int, 2
#define NAMESPACE(name) name
typedef hipcub::BlockReduce<int, 128> RightAsItIs;
typedef hipcub::DeviceRadixSort MendedByAHeader;

template <int Threads, hipcub::BlockLoadAlgorithm Loading, hipcub::BlockStoreAlgorithm Storing>
__device__ bool moves_tiles(const int* counting, int* out) {
  using Load = astport::BlockLoad<int, Threads, kItems, Loading>;
  using Store = NAMESPACE(hipcub)::astport::BlockStore<int, Threads, kItems, Storing>;
  __shared__ typename Load::TempStorage loading;
  const int first = threadIdx.x * kItems;
  int items[kItems];
  Load(loading).Load(counting, items, -5, -1);
  bool ok = items[1] == -1;
  __syncthreads();
  Load(loading).Load(counting, items, 70, -1);
  ok = ok && items[1] == (first + 1 < 70 ? first + 1 : -1);
  __syncthreads();
  Load(loading).Load(counting, items);
  out[first + 3] = -1;
  __syncthreads();
  Store().Store(out, items, 101);
  __syncthreads();
  Store().Store(out, items, -5);
  __syncthreads();
  return ok && out[first + 3] == (first + 3 < 101 ? first + 3 : -1);
}

template <int Threads>
__device__ bool stripes_by_32(const int* counting, int* out) {
  using Exchange = astport::BlockExchange<int, Threads, kItems>;
  __shared__ typename Exchange::TempStorage storage;
  const int thread = threadIdx.x, second = thread / 32 * 32 * kItems + 32 + thread % 32;
  int items[kItems], blocked[kItems];
  astport::LoadDirectWarpStriped(thread, counting, items);
  bool ok = items[1] == second;
  Exchange(storage).WarpStripedToBlocked(items, blocked);
  ok = ok && blocked[1] == thread * kItems + 1;
  __syncthreads();
  Exchange(storage).BlockedToWarpStriped(blocked, items);
  astport::StoreDirectWarpStriped(thread, out, items);
  __syncthreads();
  astport::LoadDirectStriped<Threads>(thread, out, blocked, Threads + 3, -1);
  return ok && items[1] == second && blocked[1] == (thread < 3 ? Threads + thread : -1);
}

template <int Threads>
__device__ bool reduces() {
  using Reduce = astport::BlockReduce<int, Threads>;
  using Twenty = astport::WarpReduce<int, 20>;
  using Scan = astport::WarpScan<int, 20>;
  using Exchange = astport::WarpExchange<INT_AND_TWO>;
  __shared__ typename Reduce::TempStorage for_block;
  __shared__ Twenty::TempStorage for_sum[Threads / 32];
  __shared__ Scan::TempStorage for_scan[Threads / 32];
  __shared__ Exchange::TempStorage for_exchange[Threads / 32];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int least = Reduce(for_block).Reduce(5 + lane, [](int a, int b) { return a < b ? a : b; }, 1000);
  int pair[2] = {2 * lane, 2 * lane + 1};
  Exchange(for_exchange[warp]).BlockedToStriped(pair, pair);
  bool ok = (threadIdx.x != 0 || least == 5) && pair[1] == 32 + lane;
  if (lane < 20) {
    const int sum = Twenty(for_sum[warp]).Sum(warp + 1), run = Twenty(for_sum[warp]).HeadSegmentedSum(1, lane % 8 == 0);
    int before, total;
    Scan(for_scan[warp]).ExclusiveSum(warp + 1, before, total);
    ok = ok && (lane != 0 || sum == total) && (lane % 8 != 0 || run == (lane < 16 ? 8 : 4));
    ok = ok && before == lane * (warp + 1) && total == 20 * (warp + 1);
  }
  return ok;
}

namespace lib = hipcub;

template <typename T>
using Scan = lib::WarpScan<T, astport::warp_size>;
#define LOADER(T) hipcub::WarpLoad<T, 2, hipcub::WARP_LOAD_DIRECT, astport::warp_size>
typedef hipcub::WarpReduce<int, 16> HalfReduce;
#if 0
typedef hipcub::WarpReduce<double, astport::warp_size> SwitchedOff;
#endif

template <int Threads>
__device__ bool has_32_lanes(const int* data) {
  using WarpReduce = hipcub::WarpReduce<int, astport::warp_size>;
  __shared__ WarpReduce::TempStorage for_sum[Threads / 32];
  __shared__ Scan<int>::TempStorage for_scan[Threads / 32];
  __shared__ LOADER(int)::TempStorage for_load[Threads / 32];
  const int warp = threadIdx.x / astport::warp_size, lane = astport::LaneId();

  const int sum = WarpReduce(for_sum[warp]).Sum(threadIdx.x);
  int before, total, items[2];
  Scan<int>(for_scan[warp]).ExclusiveSum(1, before, total);
  LOADER(int)(for_load[warp]).Load(data + 64 * warp, items);
  const bool sum_is_right = lane != 0 || sum == 496 + 1024 * warp;
  return sum_is_right && before == lane && total == 32 && items[0] == 2 * threadIdx.x;
}

template <int Threads>
__global__ void check(const int* counting, int* out, int* right) {
  bool ok = moves_tiles<Threads, hipcub::BLOCK_LOAD_WARP_TRANSPOSE, hipcub::BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED>(counting, out);
  ok &= moves_tiles<Threads, hipcub::BLOCK_LOAD_TRANSPOSE, hipcub::BLOCK_STORE_DIRECT>(counting, out);
  __syncthreads();
  ok &= stripes_by_32<Threads>(counting, out);
  ok &= reduces<Threads>();
  ok &= has_32_lanes<Threads>(counting);
  atomicAdd(right, ok);
}

int main() {
  int* data = nullptr;
  hipMallocManaged(&data, 1025 * sizeof(int));
  for (int i = 0; i <= 1024; ++i) data[i] = i % 1024;
  hipLaunchKernelGGL(check<32>, dim3(1), dim3(32), 0, 0, data, data + 512, data + 1024);
  hipLaunchKernelGGL(check<96>, dim3(1), dim3(96), 0, 0, data, data + 512, data + 1024);
  hipDeviceSynchronize();
  puts(data[1024] == 128 ? "PASS" : "FAIL");
}
