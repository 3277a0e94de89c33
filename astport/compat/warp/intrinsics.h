// CUDA's warp functions on AMD wavefronts: shuffles, votes, matches and reductions.
//
// Lane numbers and masks count within the caller's own warp (see warp/size.h). The lanes of a wavefront
// run in step, so a mask only says who takes part: all of them must reach the same call.
#ifndef ASTPORT_WARP_H
#define ASTPORT_WARP_H

#include "size.h"

#ifdef __HIPCC__
#include <hip/hip_runtime.h>

struct __half;
struct __hip_bfloat16;

// Often only the source lane has set the variable that it shuffles. The optimiser must allow that.
#define ASTPORT_MAYBE_UNSET __attribute__((maybe_undef))
#define ASTPORT_WARP_FUNCTION __device__ inline __attribute__((always_inline))

namespace astport {
inline namespace ASTPORT_WARP_NAMESPACE {

#ifdef ASTPORT_NATIVE_WARP
using lane_mask = unsigned long long;
#else
using lane_mask = unsigned;
#endif

constexpr lane_mask all_lanes = ~lane_mask(0) >> (8 * sizeof(lane_mask) - warp_size);

ASTPORT_WARP_FUNCTION unsigned lane_id() { return ::__lane_id() % warp_size; }

namespace warp_detail {

// CUDA's overloads. They decide the type of the result: a short comes back as an int, for example.
__host__ __device__ int overload(int);
__host__ __device__ unsigned overload(unsigned);
__host__ __device__ long overload(long);
__host__ __device__ unsigned long overload(unsigned long);
__host__ __device__ long long overload(long long);
__host__ __device__ unsigned long long overload(unsigned long long);
__host__ __device__ float overload(float);
__host__ __device__ double overload(double);
__host__ __device__ __half overload(__half);
__host__ __device__ __hip_bfloat16 overload(__hip_bfloat16);

template <class Type>
__host__ __device__ decltype(overload(*static_cast<Type*>(nullptr))) choose(int);
template <class Type>
__host__ __device__ Type choose(long);  // Any other type, such as __half2, travels as it is.
template <class Type>
using operand = decltype(choose<Type>(0));

template <class Type>
struct words {
  static constexpr int count = (sizeof(Type) + 3) / 4;
  int at[count] = {};
  ASTPORT_WARP_FUNCTION explicit words(const Type& value) { __builtin_memcpy(at, &value, sizeof(Type)); }
};

enum class source { index, up, down, butterfly };

// Shuffles a value of any size. Like NVIDIA's hardware, it takes `lane` modulo the size of a warp.
template <source From, int Lanes = warp_size, class Type>
ASTPORT_WARP_FUNCTION Type shuffle(ASTPORT_MAYBE_UNSET Type value, unsigned lane, int width = Lanes) {
  lane %= Lanes;
  if (width > Lanes) width = Lanes;
  words<Type> parts(value);
#pragma unroll
  for (int& word : parts.at) {
    if (From == source::index) word = ::__shfl(word, lane, width);
    if (From == source::up) word = ::__shfl_up(word, lane, width);
    if (From == source::down) word = ::__shfl_down(word, lane, width);
    if (From == source::butterfly) word = ::__shfl_xor(word, lane, width);
  }
  __builtin_memcpy(static_cast<void*>(&value), parts.at, sizeof(Type));
  return value;
}

// The part of a wavefront's mask that belongs to the caller's warp.
ASTPORT_WARP_FUNCTION lane_mask own_warp(unsigned long long wavefront) {
  return static_cast<lane_mask>(wavefront >> (::__lane_id() & ~(warp_size - 1u)));
}

// The lanes that a caller's mask names. At the native width, CUDA's full mask names all who give it.
ASTPORT_WARP_FUNCTION lane_mask named_by(lane_mask mask) {
  if (warp_size == 32) return mask;
  const lane_mask gave_full_mask = ::__ballot(mask == 0xffffffffu);
  return mask == 0xffffffffu ? gave_full_mask : mask;
}

ASTPORT_WARP_FUNCTION lane_mask lanes_below() { return (lane_mask(1) << lane_id()) - 1; }
ASTPORT_WARP_FUNCTION int lowest(lane_mask lanes) { return __builtin_ctzll(lanes); }
ASTPORT_WARP_FUNCTION int highest(lane_mask lanes) { return 63 - __builtin_clzll(lanes); }

// The active lanes of the wavefront whose value has the same bits as the caller's.
template <class Type>
ASTPORT_WARP_FUNCTION unsigned long long same_bits(const Type& value) {
  const words<Type> parts(value);
  unsigned long long found = 0;
  // One round for each distinct value. The whole wavefront takes every round, so no lane drifts away.
  for (unsigned long long left = ::__ballot(true); left != 0;) {
    bool same = true;
    for (int word : parts.at) same &= word == int(__builtin_amdgcn_readlane(word, __builtin_ctzll(left)));
    const unsigned long long peers = ::__ballot(same);
    if (same) found = peers;
    left &= ~peers;
  }
  return found;
}

// Combines the values of any set of lanes, from the lowest up to the caller, in log2(lanes) steps.
template <class Type, class Op>
ASTPORT_WARP_FUNCTION Type scan(lane_mask members, Type value, Op&& op) {
  const lane_mask before = members & lanes_below();
  int from = before ? highest(before) : -1;  // The member `reach` places before this one.
  for (int reach = 1; reach < __builtin_popcountll(members); reach *= 2) {
    const Type theirs = shuffle<source::index>(value, from);
    const int next = shuffle<source::index>(from, from);
    if (from >= 0) {
      value = op(value, theirs);
      from = next;
    }
  }
  return value;
}

// Gives each of `Width` neighbouring lanes the combination of all their values.
template <int Width, class Type, class Op>
ASTPORT_WARP_FUNCTION Type butterfly(Type value, Op&& op) {
#pragma unroll
  for (int step = Width / 2; step > 0; step /= 2) value = op(value, shuffle<source::butterfly>(value, step));
  return value;
}

template <class Type, class Op>
ASTPORT_WARP_FUNCTION Type reduce(lane_mask members, Type value, Op&& op) {
  if (members == all_lanes) return butterfly<warp_size>(value, op);
  return shuffle<source::index>(scan(members, value, op), highest(members));
}

}  // namespace warp_detail

// A shuffle needs no mask: in CUDA, reading a lane that is outside it gives an undefined value.
#define ASTPORT_SHUFFLE(name, name_sync, from, Lane)                                            \
  template <class Type, class R = warp_detail::operand<Type>>                                   \
  ASTPORT_WARP_FUNCTION R name(ASTPORT_MAYBE_UNSET Type value, Lane lane, int width = warp_size) { \
    return warp_detail::shuffle<warp_detail::source::from, warp_size, R>(value, lane, width);   \
  }                                                                                             \
  template <class Type, class R = warp_detail::operand<Type>>                                   \
  ASTPORT_WARP_FUNCTION R name_sync(lane_mask, ASTPORT_MAYBE_UNSET Type value, Lane lane,       \
                                    int width = warp_size) {                                    \
    return warp_detail::shuffle<warp_detail::source::from, warp_size, R>(value, lane, width);   \
  }
ASTPORT_SHUFFLE(shfl, shfl_sync, index, int)
ASTPORT_SHUFFLE(shfl_up, shfl_up_sync, up, unsigned)
ASTPORT_SHUFFLE(shfl_down, shfl_down_sync, down, unsigned)
ASTPORT_SHUFFLE(shfl_xor, shfl_xor_sync, butterfly, int)
#undef ASTPORT_SHUFFLE

ASTPORT_WARP_FUNCTION lane_mask ballot(int predicate) { return warp_detail::own_warp(::__ballot(predicate)); }
ASTPORT_WARP_FUNCTION int any(int predicate) { return ballot(predicate) != 0; }
ASTPORT_WARP_FUNCTION int all(int predicate) { return ballot(!predicate) == 0; }
ASTPORT_WARP_FUNCTION lane_mask activemask() { return ballot(true); }

ASTPORT_WARP_FUNCTION lane_mask ballot_sync(lane_mask mask, int predicate) {
  return ballot(predicate) & warp_detail::named_by(mask);
}
ASTPORT_WARP_FUNCTION int any_sync(lane_mask mask, int predicate) {
  return ballot_sync(mask, predicate) != 0;
}
ASTPORT_WARP_FUNCTION int all_sync(lane_mask mask, int predicate) {
  return ballot_sync(mask, !predicate) == 0;
}
ASTPORT_WARP_FUNCTION int uni_sync(lane_mask mask, int predicate) {
  const lane_mask agree = ballot_sync(mask, predicate), disagree = ballot_sync(mask, !predicate);
  return agree == 0 || disagree == 0;
}

// The lanes are already together. This keeps memory accesses from moving across the call.
ASTPORT_WARP_FUNCTION void syncwarp(lane_mask = all_lanes) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

template <class Type>
ASTPORT_WARP_FUNCTION lane_mask match_any_sync(lane_mask mask, Type value) {
  using namespace warp_detail;
  return own_warp(same_bits<operand<Type>>(value)) & named_by(mask);
}

template <class Type>
ASTPORT_WARP_FUNCTION lane_mask match_all_sync(lane_mask mask, Type value, int* all_match) {
  *all_match = match_any_sync(mask, value) == ballot_sync(mask, true);
  return *all_match ? mask : 0;
}

// Lanes of the mask that have exited, or that a partly filled warp lacks, add nothing to a reduction.
#define ASTPORT_REDUCE(name, Type, combined)                                                       \
  ASTPORT_WARP_FUNCTION Type name(lane_mask mask, Type value) {                                    \
    return warp_detail::reduce(ballot_sync(mask, true), value, [](Type a, Type b) { return combined; }); \
  }
ASTPORT_REDUCE(reduce_add_sync, unsigned, a + b)
ASTPORT_REDUCE(reduce_add_sync, int, int(unsigned(a) + unsigned(b)))
ASTPORT_REDUCE(reduce_min_sync, unsigned, a < b ? a : b)
ASTPORT_REDUCE(reduce_min_sync, int, a < b ? a : b)
ASTPORT_REDUCE(reduce_max_sync, unsigned, a < b ? b : a)
ASTPORT_REDUCE(reduce_max_sync, int, a < b ? b : a)
ASTPORT_REDUCE(reduce_and_sync, unsigned, a & b)
ASTPORT_REDUCE(reduce_or_sync, unsigned, a | b)
ASTPORT_REDUCE(reduce_xor_sync, unsigned, a ^ b)
#undef ASTPORT_REDUCE

}  // namespace ASTPORT_WARP_NAMESPACE
}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_WARP_H
