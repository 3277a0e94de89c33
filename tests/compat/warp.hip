// warp/intrinsics.h and warp/cub_lanes.h against the definitions in the PTX manual and CUB's.
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#include <algorithm>
#include <functional>
#include <type_traits>

#include "lanes.h"
#include "warp/cub_lanes.h"

using namespace astport;

enum Mode { idx, up, down, bfly };

Expected shuffled(View t, Mode mode, unsigned b, int width, u64 kept_bits = ~0ull) {
  b %= t.width;
  const int first = t.lane & -width, last = first + width - 1;
  int from = mode == idx ? first + b % width : mode == up ? t.lane - b : mode == down ? t.lane + b : t.lane ^ b;
  if (mode == up ? from < first : from > last) from = t.lane;
  return t.in_mask(from) ? Expected(t.at(from).value & kept_bits) : std::nullopt;
}

template <class Test>
u64 lanes_where(View t, Test test) {
  u64 found = 0;
  for (const Thread& member : t.members()) found |= u64(bool(test(member))) << member.lane;
  return found;
}
u64 voters(View t) { return lanes_where(t, [](Thread m) { return m.small; }); }
u64 peers(View t) { return lanes_where(t, [&](Thread m) { return m.small == t.small; }); }

template <class T, class Op>
u64 folded(View t, Op op) {
  std::optional<T> result;
  for (const Thread& member : t.members()) result = result ? T(op(*result, T(member.value))) : T(member.value);
  return bits(*result);
}
const auto least = [](auto a, auto b) { return std::min(a, b); };
const auto most = [](auto a, auto b) { return std::max(a, b); };

struct Odd {
  char bytes[7];
};
struct Celsius {
  int tenths;
  __device__ operator float() const { return tenths / 10.f; }
};
enum Plain { plain };

template <class T, class Result>
__device__ void gives(T* value = nullptr) {
  static_assert(std::is_same_v<decltype(shfl_sync(~0u, *value, 0)), Result>);
}
__device__ void result_types() {
  gives<bool, int>(), gives<unsigned short, int>(), gives<Plain, int>(), gives<volatile float, float>();
  gives<unsigned, unsigned>(), gives<long, long>(), gives<double, double>(), gives<Celsius, float>();
  gives<__half, __half>(), gives<__half2, __half2>(), gives<float3, float3>();
  gives<__hip_bfloat16, __hip_bfloat16>(), gives<__hip_bfloat162, __hip_bfloat162>();
}

__device__ u64 broadcast_of_unset(Thread t) {
  int value;
  if (t.lane == 3) value = t.small;
  return shfl_sync(0xffffffff, value, 3);
}

__device__ u64 exchange_in_shared_memory(Thread t) {
  __shared__ u64 slots[256];
  slots[t.rank] = t.value;
  syncwarp();
  return slots[t.rank ^ 31];
}

__device__ u64 rounds_until_all_finish(Thread t) {
  int rounds = 0;
  while (any_sync(0xffffffff, rounds < t.small)) ++rounds;
  return rounds;
}

__device__ u64 all_match(Thread t) {
  int flag = 7;
  const u64 mask = match_all_sync(t.mask, t.small, &flag);
  return mask ^ flag;
}

void shuffles() {
  CHECK(ANY_MASKS, shfl_sync(t.mask, t.value, t.pick), shuffled(t, idx, t.pick, t.width));
  CHECK(ANY_MASKS, shfl_up_sync(t.mask, t.value, t.pick), shuffled(t, up, t.pick, t.width));
  CHECK(ANY_MASKS, shfl_down_sync(t.mask, t.value, t.pick), shuffled(t, down, t.pick, t.width));
  CHECK(ANY_MASKS, shfl_xor_sync(t.mask, t.value, t.pick), shuffled(t, bfly, t.pick, t.width));
  CHECK(ONE_MASK, shfl(t.value, -t.pick, 1 << t.small % 6), shuffled(t, idx, -t.pick, 1 << t.small % 6));
  CHECK(ONE_MASK, shfl_up(t.value, t.pick, 1 << t.small % 6), shuffled(t, up, t.pick, 1 << t.small % 6));
  CHECK(ONE_MASK, shfl_down(t.value, t.pick, 1 << t.small % 6), shuffled(t, down, t.pick, 1 << t.small % 6));
  CHECK(ONE_MASK, shfl_xor(t.value, t.pick, 1 << t.small % 6), shuffled(t, bfly, t.pick, 1 << t.small % 6));
  CHECK(WHOLE_WARPS, shfl_sync(~0u, t.value, t.pick, 256), shuffled(t, idx, t.pick, t.width));
  CHECK(WHOLE_WARPS, bits(shfl_xor_sync(~0u, as<__half>(t.value), 5)), shuffled(t, bfly, 5, t.width, 0xffff));
  CHECK(WHOLE_WARPS, bits(shfl_up_sync(~0u, as<__hip_bfloat162>(t.value), 5)), shuffled(t, up, 5, t.width, ~0u));
  CHECK(WHOLE_WARPS, bits(shfl_down_sync(~0u, as<Odd>(t.value), 9)), shuffled(t, down, 9, t.width, ~0ull >> 8));
  CHECK(WHOLE_WARPS, bits(shfl_sync(~0u, Celsius{t.small}, 2)), bits(t.at(2).small / 10.f));
  CHECK(WHOLE_WARPS, shfl_sync(~0u, short(-t.small), 2), u64(-t.at(2).small));
  CHECK(WHOLE_WARPS, broadcast_of_unset(t), t.at(3).small);
}

void votes() {
  CHECK(ONE_MASK, lane_id(), t.lane);
  CHECK(WHOLE_BLOCK, warp_size, t.width);
  CHECK(ONE_MASK, activemask(), t.mask);
  CHECK(ONE_MASK, ballot(t.small), voters(t));
  CHECK(ONE_MASK, any(t.small), voters(t) != 0);
  CHECK(ONE_MASK, all(t.small), voters(t) == t.mask);
  CHECK(ONE_MASK, ballot_sync(0xffffffff, t.small), voters(t));
  CHECK(ONE_MASK, all_sync(0xffffffff, t.small), voters(t) == t.mask);
  CHECK(ANY_MASKS, ballot_sync(t.mask, t.small), voters(t));
  CHECK(ANY_MASKS, any_sync(t.mask, t.small), voters(t) != 0);
  CHECK(ANY_MASKS, all_sync(t.mask, t.small), voters(t) == t.mask);
  CHECK(ANY_MASKS, uni_sync(t.mask, t.small), voters(t) == t.mask || voters(t) == 0);
  CHECK(ANY_MASKS, match_any_sync(t.mask, t.small), peers(t));
  CHECK(ANY_MASKS, match_any_sync(t.mask, u64(t.small) << 40), peers(t));
  CHECK(ANY_MASKS, match_any_sync(t.mask, t.small ? -0.f : 0.f), t.small ? voters(t) : t.mask ^ voters(t));
  CHECK(ANY_MASKS, all_match(t), peers(t) == t.mask ? t.mask ^ 1 : 0);
  CHECK(WHOLE_WARPS, exchange_in_shared_memory(t), t.at(t.lane ^ 31).value);
  CHECK(ONE_MASK, rounds_until_all_finish(t), [&] {
    int rounds = 0;
    for (const Thread& member : t.members()) rounds = std::max(rounds, member.small);
    return rounds;
  }());
}

void reductions() {
  CHECK(ONE_MASK, reduce_add_sync(0xffffffff, unsigned(t.value)), folded<unsigned>(t, std::plus()));
  CHECK(ANY_MASKS, bits(reduce_add_sync(t.mask, int(t.value))), folded<unsigned>(t, std::plus()));
  CHECK(ANY_MASKS, bits(reduce_min_sync(t.mask, int(t.value))), folded<int>(t, least));
  CHECK(ANY_MASKS, bits(reduce_max_sync(t.mask, int(t.value))), folded<int>(t, most));
  CHECK(ANY_MASKS, reduce_min_sync(t.mask, unsigned(t.value)), folded<unsigned>(t, least));
  CHECK(ANY_MASKS, reduce_max_sync(t.mask, unsigned(t.value)), folded<unsigned>(t, most));
  CHECK(ANY_MASKS, reduce_and_sync(t.mask, t.value), folded<unsigned>(t, std::bit_and()));
  CHECK(ANY_MASKS, reduce_or_sync(t.mask, t.value), folded<unsigned>(t, std::bit_or()));
  CHECK(ANY_MASKS, reduce_xor_sync(t.mask, t.value), folded<unsigned>(t, std::bit_xor()));
}

void cub_helpers() {
  const auto below = [](View t) { return (1ull << t.lane) - 1; };
  CHECK(ONE_MASK, WarpId(), t.rank / t.width);
  CHECK(WHOLE_WARPS, LaneMaskLt(), below(t));
  CHECK(WHOLE_WARPS, LaneMaskGt(), t.mask & ~below(t) & ~(1ull << t.lane));
  CHECK(WHOLE_WARPS, WarpMask<8>(LaneId() / 8), 0xffull << t.lane / 8 * 8);
  CHECK(ANY_MASKS, WARP_BALLOT(t.small, t.mask), voters(t));
  CHECK(WHOLE_WARPS, MatchAny<1>(t.small), lanes_where(t, [&](Thread m) { return m.small % 2 == t.small % 2; }));
  CHECK(WHOLE_WARPS, ShuffleUp<16>(t.value, 2, 5, ~0u), t.at(t.lane % 16 >= 7 ? t.lane - 2 : t.lane).value);
  CHECK(WHOLE_WARPS, ShuffleDown<32>(t.value, 2, 20, ~0u), t.at(t.lane % 32 <= 18 ? t.lane + 2 : t.lane).value);
}

int main() {
  printf("warps of %d\n", warp_width());
  shuffles();
  votes();
  reductions();
  cub_helpers();
  return report();
}
