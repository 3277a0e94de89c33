// The groups*.h headers against the definitions in the CUDA programming guide.
#include <hip/hip_fp16.h>

#include <algorithm>

#include "groups/memcpy_async.h"
#include "groups/reduce.h"
#include "lanes.h"

namespace cg = astport::cooperative_groups;
using Threads = std::vector<Thread>;

template <unsigned Size>
__device__ auto tile() {
  return cg::tiled_partition<Size>(cg::this_thread_block());
}

int rank_in(const Threads& group, Thread t) {
  return std::count_if(group.begin(), group.end(), [&](Thread m) { return m.rank < t.rank; });
}
u64 sum_of_first(const Threads& group, size_t count = ~size_t(0)) {
  u64 sum = 0;
  for (size_t rank = 0; rank < std::min(count, group.size()); ++rank) sum += group[rank].value;
  return sum;
}
u64 voters(const Threads& group) { return ranks_where(group, [](Thread m) { return m.small; }); }
u64 peers(const Threads& group, Thread t) { return ranks_where(group, [&](Thread m) { return m.small == t.small; }); }
size_t votes(const Threads& group) { return std::count_if(group.begin(), group.end(), [](Thread m) { return m.small; }); }
u64 value_at(const Threads& group, long rank, Thread t) {
  return rank >= 0 && rank < long(group.size()) ? group[rank].value : t.value;
}
Threads labeled(View t, int modulus) {
  Threads group = t.members();
  const auto differs = [&](Thread m) { return m.small % modulus != t.small % modulus; };
  group.erase(std::remove_if(group.begin(), group.end(), differs), group.end());
  return group;
}

// CUDA's order: a butterfly within each 32 threads, then one across them.
float float_sum(const Threads& group) {
  std::vector<float> sums;
  for (const Thread& m : group) sums.push_back(1.f / (1 + m.pick));
  const int size = sums.size();
  for (int step : {16, 8, 4, 2, 1, 128, 64, 32})
    for (int rank = 0; rank + step < size; ++rank) sums[rank] += sums[rank + step];
  return sums[0];
}

__device__ u64 describe(cg::thread_group group) { return group.size() * 1000 + group.thread_rank(); }
u64 described(const Threads& group, Thread t) { return group.size() * 1000 + rank_in(group, t); }
template <class Group>
__device__ u64 meta(const Group& group) {
  return group.meta_group_size() * 1000 + group.meta_group_rank();
}

__device__ u64 value_of_last(const cg::thread_group& group, Thread t) {
  __shared__ u64 slots[256];
  slots[t.rank] = t.value;
  group.sync();
  return slots[t.rank - group.thread_rank() + group.size() - 1];
}

// Tiles take different numbers of turns, so a barrier for the whole block would not do.
template <unsigned Size>
__device__ u64 rotate(Thread t) {
  __shared__ u64 slots[256];
  const cg::thread_block_tile<Size> group = tile<Size>();
  for (unsigned turn = 0; turn <= group.meta_group_rank() % 3; ++turn) {
    slots[t.rank] = t.value;
    group.sync();
    t.value = slots[t.rank - group.thread_rank() + (group.thread_rank() + 37) % Size];
    cg::sync(group);
  }
  return t.value;
}

template <class Group>
__device__ u64 all_match(const Group& group, Thread t) {
  int flag = 7;
  const u64 mask = group.match_all(t.small, flag);
  return mask ^ flag;
}

template <unsigned Size>
void any_tile() {
  CHECK(WHOLE_BLOCK, meta(tile<Size>()), 256 / Size * 1000 + t.rank / Size);
  CHECK(WHOLE_BLOCK, tile<Size>().shfl(t.value, 45), t.tile(Size)[45 % Size].value);
  CHECK(WHOLE_BLOCK, tile<Size>().any(t.rank % 200 == 70), 70 / Size == t.rank / Size);
  CHECK(WHOLE_BLOCK, tile<Size>().all(t.small), votes(t.tile(Size)) == Size);
  CHECK(WHOLE_BLOCK, rotate<Size>(t), t.tile(Size)[(t.rank + 37 * (t.rank / Size % 3 + 1)) % Size].value);
  CHECK(WHOLE_BLOCK, bits(cg::reduce(tile<Size>(), 1.f / (1 + t.pick), cg::plus<float>())), bits(float_sum(t.tile(Size))));
  CHECK(WHOLE_BLOCK, cg::inclusive_scan(tile<Size>(), t.value), sum_of_first(t.tile(Size), t.rank % Size + 1));
  CHECK(WHOLE_BLOCK, cg::exclusive_scan(tile<Size>(), t.value), sum_of_first(t.tile(Size), t.rank % Size));
}

template <unsigned Size>
void tile_in_a_warp() {
  any_tile<Size>();
  CHECK(WHOLE_WARPS, value_of_last(tile<Size>(), t), t.tile(Size).back().value);
  CHECK(WHOLE_WARPS, tile<Size>().shfl_up(t.value, 3), value_at(t.tile(Size), t.rank % Size - 3l, t));
  CHECK(WHOLE_WARPS, tile<Size>().shfl_down(t.value, 3), value_at(t.tile(Size), t.rank % Size + 3, t));
  CHECK(WHOLE_WARPS, bits(tile<Size>().shfl_xor(as<__half>(t.value), 5)), t.block[t.rank ^ 5].value & 0xffff);
  CHECK(WHOLE_WARPS, tile<Size>().ballot(t.small), voters(t.tile(Size)));
  CHECK(WHOLE_WARPS, tile<Size>().match_any(t.small), peers(t.tile(Size), t));
  CHECK(WHOLE_WARPS, all_match(tile<Size>(), t), peers(t.tile(Size), t) + 1 == 1ull << Size ? (1ull << Size) - 2 : 0);
  CHECK(WHOLE_WARPS, meta(cg::tiled_partition<4>(tile<Size>())), Size / 4 * 1000 + t.rank % Size / 4);
  CHECK(WHOLE_WARPS, cg::binary_partition(tile<Size>(), t.small).size(),
        t.small ? votes(t.tile(Size)) : Size - votes(t.tile(Size)));
}

#define ACTIVE cg::coalesced_threads()
#define LABELED cg::labeled_partition(ACTIVE, t.small % 3)

void coalesced() {
  CHECK(ONE_MASK, describe(ACTIVE), described(t.members(), t));
  CHECK(ONE_MASK, describe(LABELED), described(labeled(t, 3), t));
  CHECK(ONE_MASK, describe(cg::binary_partition(ACTIVE, t.small % 2)), described(labeled(t, 2), t));
  CHECK(ONE_MASK, meta(cg::labeled_partition(ACTIVE, bool(t.small % 2))),
        labeled(t, 2).size() == t.members().size() ? 1000 : 2000 + t.small % 2);
  CHECK(ONE_MASK, meta(LABELED), [&] {
    std::vector<int> labels;
    for (const Thread& m : t.members())
      if (!std::count(labels.begin(), labels.end(), m.small % 3)) labels.push_back(m.small % 3);
    return labels.size() * 1000 + (std::find(labels.begin(), labels.end(), t.small % 3) - labels.begin());
  }());
  CHECK(ONE_MASK, meta(cg::tiled_partition(ACTIVE, 4)), (t.members().size() + 3) / 4 * 1000 + rank_in(t.members(), t) / 4);
  CHECK(ONE_MASK, cg::tiled_partition(ACTIVE, 4).shfl(t.value, 0), t.members()[rank_in(t.members(), t) / 4 * 4].value);
  CHECK(ONE_MASK, LABELED.shfl(t.value, t.pick % 4),
        t.pick % 4 < labeled(t, 3).size() ? Expected(labeled(t, 3)[t.pick % 4].value) : std::nullopt);
  CHECK(ONE_MASK, LABELED.shfl_up(t.value, 2), value_at(labeled(t, 3), rank_in(labeled(t, 3), t) - 2, t));
  CHECK(ONE_MASK, LABELED.shfl_down(t.value, 5), value_at(labeled(t, 3), rank_in(labeled(t, 3), t) + 5, t));
  CHECK(ONE_MASK, LABELED.ballot(t.small), voters(labeled(t, 3)));
  CHECK(ONE_MASK, LABELED.any(t.small), voters(labeled(t, 3)) != 0);
  CHECK(ONE_MASK, LABELED.all(t.small), votes(labeled(t, 3)) == labeled(t, 3).size());
  CHECK(ONE_MASK, ACTIVE.match_any(t.small), peers(t.members(), t));
  CHECK(ONE_MASK, all_match(cg::labeled_partition(ACTIVE, t.small), t), peers(labeled(t, 40), t) ^ 1);
  CHECK(ONE_MASK, cg::reduce(LABELED, t.value, cg::plus<u64>()), sum_of_first(labeled(t, 3)));
  CHECK(ONE_MASK, cg::reduce(LABELED, t.rank, cg::less<int>()), labeled(t, 3).front().rank);
  CHECK(ONE_MASK, cg::reduce(ACTIVE, t.rank, cg::greater<int>()), t.members().back().rank);
  CHECK(ONE_MASK, cg::inclusive_scan(LABELED, t.value), sum_of_first(labeled(t, 3), rank_in(labeled(t, 3), t) + 1));
  CHECK(ONE_MASK, cg::exclusive_scan(ACTIVE, t.value, [](u64 a, u64 b) { return a + b; }),
        sum_of_first(t.members(), rank_in(t.members(), t)));
  CHECK(ONE_MASK, cg::invoke_one_broadcast(LABELED, [](int rank) { return rank; }, t.rank), labeled(t, 3)[0].rank);
}

struct AtomicRef {
  u64* at;
  __device__ u64 load() const { return __atomic_load_n(at, __ATOMIC_RELAXED); }
  __device__ void store(u64 value) const { __atomic_store_n(at, value, __ATOMIC_RELAXED); }
  __device__ bool compare_exchange_weak(u64& old, u64 value) const {
    return __atomic_compare_exchange_n(at, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  }
};

// Gives `use` a tile of 16 and a slot of its own that holds 5; returns its result plus the slot.
template <class Use>
__device__ u64 with_slot(Use use) {
  __shared__ u64 slots[16];
  const auto group = tile<16>();
  u64* slot = &slots[group.meta_group_rank()];
  cg::invoke_one(group, [=] { *slot = 5; });
  group.sync();
  const u64 result = use(group, slot);
  group.sync();
  return result + *slot;
}
#define WITH_SLOT(...) with_slot([=](auto group, u64* slot) -> u64 { return __VA_ARGS__; })

void updates() {
  const auto sum = [](View t) { return sum_of_first(t.tile(16)); };
  CHECK(WHOLE_WARPS, WITH_SLOT(cg::reduce_store_async(group, slot, t.value, cg::plus<u64>()), 0), sum(t));
  CHECK(WHOLE_WARPS, WITH_SLOT(cg::reduce_store_async(group, AtomicRef{slot}, t.value, cg::plus<u64>()), 0), sum(t));
  CHECK(WHOLE_WARPS, WITH_SLOT(cg::reduce_update_async(group, AtomicRef{slot}, t.value, cg::plus<u64>()), 0), 5 + sum(t));
  CHECK(WHOLE_WARPS, WITH_SLOT(cg::exclusive_scan_update(group, AtomicRef{slot}, t.value)),
        10 + sum(t) + sum_of_first(t.tile(16), t.rank % 16));
  CHECK(WHOLE_WARPS, WITH_SLOT(cg::inclusive_scan_update(group, AtomicRef{slot}, t.value)),
        10 + sum(t) + sum_of_first(t.tile(16), t.rank % 16 + 1));
}

template <class T>
__device__ u64 copied(Thread t, int count) {
  alignas(16) __shared__ T from[256], to[256];
  const cg::thread_block block = cg::this_thread_block();
  from[t.rank] = t.small + 1, to[t.rank] = 0;
  block.sync();
  if (t.rank < 32) cg::memcpy_async(tile<32>(), to, 256, from, count);
  cg::wait(block);
  return to[t.rank];
}

__global__ void across_the_grid(u64* slots, int* wrong) {
  const cg::grid_group grid = cg::this_grid();
  const dim3 index = grid.thread_index(), size = grid.dim_threads();
  slots[grid.thread_rank()] = grid.block_rank();
  cg::sync(static_cast<const cg::thread_group&>(grid));
  const bool right = slots[(grid.thread_rank() + 40) % grid.size()] == (grid.block_rank() + 1) % grid.num_blocks() &&
                     grid.group_dim().y == 2 && size.x == 24 && index.y == blockIdx.y * 5 + threadIdx.y;
  atomicAdd(wrong, !right);
}

void blocks_and_grids() {
  CHECK(ONE_MASK, describe(cg::this_thread_block()), t.block_size * 1000 + t.rank);
  CHECK(ONE_MASK, describe(cg::this_thread()), 1000);
  CHECK(ONE_MASK, describe(cg::tiled_partition(cg::this_thread_block(), 16)),
        std::min(16, t.block_size - t.rank / 16 * 16) * 1000 + t.rank % 16);
  CHECK(WHOLE_WARPS, describe(cg::tiled_partition(tile<32>(), 8)), 8000 + t.rank % 8);
  CHECK(WHOLE_BLOCK, value_of_last(cg::this_thread_block(), t), t.block[255].value);
  CHECK(WHOLE_BLOCK, copied<char>(t, 77), t.rank < 77 ? t.small + 1 : 0);
  CHECK(WHOLE_BLOCK, copied<int>(t, 77), t.rank < 77 ? t.small + 1 : 0);
  CHECK(WHOLE_BLOCK, copied<u64>(t, 200), t.rank < 200 ? t.small + 1 : 0);

  u64* slots;
  int* wrong;
  (void)hipMallocManaged(&slots, 240 * sizeof(u64)), (void)hipMallocManaged(&wrong, sizeof(int));
  *wrong = 0;
  void* arguments[] = {&slots, &wrong};
  const hipError_t status = hipLaunchCooperativeKernel(across_the_grid, dim3(3, 2), dim3(8, 5), arguments, 0, 0);
  (void)hipDeviceSynchronize();
  ++checks, failures += status != hipSuccess || *wrong != 0;
}

int main() {
  tile_in_a_warp<8>();
  tile_in_a_warp<32>();
  any_tile<64>();
  any_tile<128>();
  coalesced();
  updates();
  blocks_and_grids();
  return report();
}
