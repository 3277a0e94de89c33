// Cooperative groups' reductions and scans, and their operators.
//
// Values are combined in the same order as in CUDA, so floating-point sums round alike.
#ifndef ASTPORT_GROUPS_REDUCE_H
#define ASTPORT_GROUPS_REDUCE_H

#include "cooperative_groups.h"

#ifdef __HIPCC__
namespace astport {
inline namespace ASTPORT_WARP_NAMESPACE {
namespace cooperative_groups {

#define ASTPORT_OPERATOR(name, combined)                                  \
  template <class Type>                                                   \
  struct name {                                                           \
    __host__ __device__ Type operator()(Type a, Type b) const { return combined; } \
  }
ASTPORT_OPERATOR(plus, a + b);
ASTPORT_OPERATOR(less, b < a ? b : a);     // The minimum, unlike std::less.
ASTPORT_OPERATOR(greater, a < b ? b : a);  // The maximum.
ASTPORT_OPERATOR(bit_and, a & b);
ASTPORT_OPERATOR(bit_or, a | b);
ASTPORT_OPERATOR(bit_xor, a ^ b);
#undef ASTPORT_OPERATOR

namespace groups_detail {

// A tile over 32 threads is combined in two steps: within each 32, then across them.
template <unsigned Size>
struct steps {
  static constexpr unsigned lanes = Size < 32 ? Size : 32;
  static constexpr unsigned warps = Size / lanes;
};

template <class Type>
struct prefix {
  Type inclusive, exclusive;
};

template <unsigned Width, class Type, class Op>
ASTPORT_WARP_FUNCTION prefix<Type> scan_neighbours(Type value, Op& op) {
  using warp_detail::shuffle;
  using warp_detail::source;
  const unsigned rank = lane_id() % Width;
#pragma unroll
  for (unsigned reach = 1; reach < Width; reach *= 2) {
    const Type theirs = shuffle<source::up>(value, reach, Width);
    if (reach <= rank) value = op(value, theirs);
  }
  const Type previous = shuffle<source::up>(value, 1, Width);
  return {value, rank == 0 ? Type{} : previous};
}

template <unsigned Size, class Type, class Op>
ASTPORT_WARP_FUNCTION prefix<Type> scan(const thread_block_tile<Size>& tile, Type value, Op& op) {
  constexpr unsigned warps = steps<Size>::warps;
  const prefix<Type> own = scan_neighbours<steps<Size>::lanes>(value, op);
  if (warps == 1) return own;
  const unsigned warp = tile.thread_rank() / 32;
  const prefix<Type> totals = scan_neighbours<warps>(tile.shfl(own.inclusive, lane_id() % warps * 32 + 31), op);
  const Type before = warp_detail::shuffle<warp_detail::source::index>(totals.exclusive, warp, warps);
  if (warp == 0) return own;
  return {op(own.inclusive, before), lane_id() % 32 == 0 ? before : Type(op(own.exclusive, before))};
}

template <class Type, class Op>
ASTPORT_WARP_FUNCTION prefix<Type> scan(const coalesced_group& group, Type value, Op& op) {
  const Type inclusive = warp_detail::scan(group.lanes(), value, op);
  const Type previous = group.shfl_up(inclusive, 1);
  return {inclusive, group.thread_rank() == 0 ? Type{} : previous};
}

// Applies `op` to an atomic or an atomic_ref, and returns what it held before.
template <class Atomic, class Type, class Op>
ASTPORT_WARP_FUNCTION Type update(Atomic& atomic, Type value, Op& op) {
  Type old = atomic.load();
  while (!atomic.compare_exchange_weak(old, op(old, value))) {
  }
  return old;
}

template <class Group, class Atomic, class Type, class Op>
ASTPORT_WARP_FUNCTION prefix<Type> scan_update(const Group& group, Atomic& atomic, Type value, Op& op) {
  const prefix<Type> own = groups_detail::scan(group, value, op);
  const unsigned last = group.size() - 1;
  Type old{};
  if (group.thread_rank() == last) old = groups_detail::update(atomic, own.inclusive, op);
  old = group.shfl(old, last);
  return {op(old, own.inclusive), group.thread_rank() == 0 ? old : Type(op(old, own.exclusive))};
}

}  // namespace groups_detail

template <unsigned Size, class Type, class Op>
ASTPORT_WARP_FUNCTION Type reduce(const thread_block_tile<Size>& tile, Type value, Op&& op) {
  constexpr unsigned warps = groups_detail::steps<Size>::warps;
  value = warp_detail::butterfly<groups_detail::steps<Size>::lanes>(value, op);
  return warps == 1 ? value : warp_detail::butterfly<warps>(tile.shfl(value, lane_id() % warps * 32), op);
}

template <class Type, class Op>
ASTPORT_WARP_FUNCTION Type reduce(const coalesced_group& group, Type value, Op&& op) {
  return warp_detail::reduce(group.lanes(), value, op);
}

template <class Group, class Atomic, class Type, class Op>
ASTPORT_WARP_FUNCTION void reduce_update_async(const Group& group, Atomic&& atomic, Type value, Op&& op) {
  value = cooperative_groups::reduce(group, value, op);
  if (group.thread_rank() == 0) groups_detail::update(atomic, value, op);
}

template <class Group, class Atomic, class Type, class Op>
ASTPORT_WARP_FUNCTION auto reduce_store_async(const Group& group, Atomic&& atomic, Type value, Op&& op)
    -> decltype(atomic.store(value)) {
  value = cooperative_groups::reduce(group, value, op);
  if (group.thread_rank() == 0) atomic.store(value);
}

template <class Group, class Type, class Op>
ASTPORT_WARP_FUNCTION void reduce_store_async(const Group& group, Type* result, Type value, Op&& op) {
  value = cooperative_groups::reduce(group, value, op);
  if (group.thread_rank() == 0) *result = value;
}

template <class Group, class Type, class Op = plus<Type>>
ASTPORT_WARP_FUNCTION Type inclusive_scan(const Group& group, Type value, Op&& op = {}) {
  return groups_detail::scan(group, value, op).inclusive;
}

// As in CUDA, the first thread gets Type{} whatever the operator.
template <class Group, class Type, class Op = plus<Type>>
ASTPORT_WARP_FUNCTION Type exclusive_scan(const Group& group, Type value, Op&& op = {}) {
  return groups_detail::scan(group, value, op).exclusive;
}

template <class Group, class Atomic, class Type, class Op = plus<Type>>
ASTPORT_WARP_FUNCTION Type inclusive_scan_update(const Group& group, Atomic&& atomic, Type value, Op&& op = {}) {
  return groups_detail::scan_update(group, atomic, value, op).inclusive;
}

template <class Group, class Atomic, class Type, class Op = plus<Type>>
ASTPORT_WARP_FUNCTION Type exclusive_scan_update(const Group& group, Atomic&& atomic, Type value, Op&& op = {}) {
  return groups_detail::scan_update(group, atomic, value, op).exclusive;
}

}  // namespace cooperative_groups
}  // namespace ASTPORT_WARP_NAMESPACE
}  // namespace astport
#endif  // __HIPCC__

#endif  // ASTPORT_GROUPS_REDUCE_H
