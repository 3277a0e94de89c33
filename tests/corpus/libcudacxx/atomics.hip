#include <hip/hip_runtime.h>
#include <cstdio>
#include <new>

#include "astport_compat/groups/cooperative_groups.h"
#include "astport_compat/libcudacxx/atomic.h"
#include "astport_compat/libcudacxx/barrier.h"
#include "astport_compat/libcudacxx/std.h"

namespace lib = astport::cuda_std;

struct Totals {
  astport::atomic<float, astport::thread_scope_device> sum{0};
  astport::cuda_std::atomic<int> failed{0};
  int lowest = astport::cuda_std::numeric_limits<int>::max();
  int values[512];
};

__global__ void kernel(Totals* totals) {
  const auto block = astport::cooperative_groups::this_thread_block();
  const int id = threadIdx.x;
  astport::atomic_ref<int, astport::thread_scope_device> lowest(totals->lowest);
  lowest.fetch_min(5 - id, astport::memory_order_relaxed);
  float seen = totals->sum.load(astport::cuda_std::memory_order_acquire);
  while (!totals->sum.compare_exchange_weak(seen, seen + 2)) {}
  totals->sum -= 1;

  lib::array<int, 2> pair = {id, 3};
  lib::swap(pair[0], pair[1]);
  const astport::cuda_std::span<int> both(pair);
  totals->failed += both.back() != id || lib::popcount(7u) != both[0];
  auto range = lib::make_pair(0, 0);
  range = {id, 9};
  lib::tie(pair[1], pair[0]) = range;
  const auto [first, second] = lib::make_tuple(pair[0], pair[1]);
  totals->failed += first != 9 || second != id;
  lib::array<lib::array<int, 2>, 2> rows = {{{1, 2}, {3, 4}}};
  rows[0].fill(id);
  lib::iota(pair.begin(), pair.end(), 3);
  const auto [three, four] = rows.at(1);
  totals->failed += pair != rows[1] || lib::accumulate(rows[0].begin(), rows[0].end(), three) != 2 * id + four - 1;
  lib::atomic_fetch_add(&totals->failed, lib::cmp_less(1u, -1) + lib::get<1>(pair) - 4);

  __shared__ int staged[2][64];
  __shared__ astport::barrier<astport::thread_scope_block> copied;
  if (id == 0) init(&copied, 128);
  block.sync();
  astport::memcpy_async(block, staged, totals->values, astport::aligned_size_t<4>(sizeof(staged)), copied);
  totals->failed += copied.try_wait_parity_for(false, lib::chrono::nanoseconds(50));
  copied.arrive_and_wait();
  totals->failed += staged[1][63 - id % 64] != 127 - id % 64;

  __shared__ astport::pipeline_shared_state<astport::thread_scope_block, 2> state;
  auto pipe = astport::make_pipeline(block, &state, id < 64 ? astport::pipeline_role::consumer : astport::pipeline_role::producer);
  for (int step = 0; step < 8; ++step) {
    if (id >= 64) {
      pipe.producer_acquire();
      astport::memcpy_async(&staged[step % 2][id - 64], &totals->values[64 * step + id - 64], sizeof(int), pipe);
      pipe.producer_commit();
    } else {
      pipe.consumer_wait();
      totals->failed += staged[step % 2][63 - id] != 64 * step + 63 - id;
      pipe.consumer_release();
    }
  }
}

int main() {
  Totals* totals = nullptr;
  hipMallocManaged(&totals, sizeof(Totals));
  new (totals) Totals;
  for (int i = 0; i < 512; ++i) totals->values[i] = i;
  hipLaunchKernelGGL(kernel, dim3(1), dim3(128), 0, 0, totals);
  hipDeviceSynchronize();
  puts(totals->sum == 128 && totals->lowest == -122 && totals->failed++ == 0 ? "PASS" : "FAIL");
}
