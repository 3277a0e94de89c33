// Only the namespace changes, however the code reaches it.
#include <hip/hip_runtime.h>
#include "astport_compat/groups/cooperative_groups.h"
#include "astport_compat/groups/memcpy_async.h"
#include "astport_compat/groups/reduce.h"
#include <cstdio>

namespace coop = ::astport::cooperative_groups;
namespace again = coop;
using namespace astport::cooperative_groups;

namespace detail {
__device__ int reduce(int value) { return value; }
}

template <unsigned Size, typename Parent>
__device__ int total(thread_block_tile<Size, Parent> tile, int value) {
  return coop::reduce(tile, value, plus<int>());
}

__global__ void check(const int* data, int* right) {
  __shared__ int copy[128];
  const thread_block block = again::this_thread_block();
  coop::memcpy_async(block, copy, data, sizeof copy);
  coop::wait(block);

  const int rank = copy[block.thread_rank()];
  const auto warp = tiled_partition<32>(block);
  bool ok = total(warp, 1) == 32 && total(tiled_partition<64>(block), detail::reduce(1)) == 64;
  ok &= exclusive_scan(warp, 1) == rank % 32 && warp.ballot(rank % 2) == 0xaaaaaaaa;
  if (rank % 2) ok &= astport::cooperative_groups::labeled_partition(coalesced_threads(), rank & 2).size() == 8;
  atomicAdd(right, ok);
}

int main() {
  int* data = nullptr;
  hipMallocManaged(&data, 129 * sizeof(int));
  for (int i = 0; i < 129; ++i) data[i] = i % 128;
  hipLaunchKernelGGL(check, dim3(1), dim3(128), 0, 0, data, data + 128);
  hipDeviceSynchronize();
  puts(data[128] == 128 ? "PASS" : "FAIL");
}
