// CUB's reductions and scans, for the sizes at which hipCUB's read lanes that take no part.
#ifndef ASTPORT_CUB_COLLECTIVES_H
#define ASTPORT_CUB_COLLECTIVES_H

#include "../warp/cub_lanes.h"
#include "qualifier.h"

#ifdef __HIPCC__
#include <hipcub/block/block_reduce.hpp>
#include <hipcub/warp/warp_exchange.hpp>
#include <hipcub/warp/warp_load.hpp>
#include <hipcub/warp/warp_merge_sort.hpp>
#include <hipcub/warp/warp_reduce.hpp>
#include <hipcub/warp/warp_scan.hpp>
#include <hipcub/warp/warp_store.hpp>
#include <type_traits>

namespace astport {
inline namespace ASTPORT_WARP_NAMESPACE {

// CUB takes a count beyond the block's size for the whole block.
template <class Type, int X, hipcub::BlockReduceAlgorithm Algorithm = hipcub::BLOCK_REDUCE_WARP_REDUCTIONS,
          int Y = 1, int Z = 1, int = 0>
struct BlockReduce : hipcub::BlockReduce<Type, X, Algorithm, Y, Z> {
  using Base = hipcub::BlockReduce<Type, X, Algorithm, Y, Z>;
  using Base::Base;
  using Base::Reduce;
  using Base::Sum;

  template <class ReduceOp>
  ASTPORT_WARP_FUNCTION Type Reduce(Type value, ReduceOp op, int valid) {
    return Base::Reduce(value, op, valid < X * Y * Z ? valid : X * Y * Z);
  }
  ASTPORT_WARP_FUNCTION Type Sum(Type value, int valid) { return Reduce(value, hipcub::Sum(), valid); }
};

namespace lanes_detail {

// Where a width is no power of two, CUB has one group at the start of each warp, and hipCUB one in each
// wavefront. These two classes work on the first `Lanes` lanes of a warp.
template <class Type, int Lanes>
struct leading_reduce {
  struct TempStorage {};
  ASTPORT_WARP_FUNCTION leading_reduce(TempStorage&) {}

  template <class Op>
  ASTPORT_WARP_FUNCTION Type Reduce(Type value, Op op, int valid = Lanes) {
#pragma unroll
    for (int step = 1; step < Lanes; step *= 2) {
      const Type next = warp_detail::shuffle<warp_detail::source::down>(value, step);
      if (int(lane_id()) + step < (valid < Lanes ? valid : Lanes)) value = op(value, next);
    }
    return value;
  }
  template <class Op, class Flag>
  ASTPORT_WARP_FUNCTION Type HeadSegmentedReduce(Type value, Flag is_head, Op op) {
    const lane_mask heads = ballot(bool(is_head)) & LaneMaskGt();
    return Reduce(value, op, heads ? warp_detail::lowest(heads) : Lanes);
  }
  template <class Op, class Flag>
  ASTPORT_WARP_FUNCTION Type TailSegmentedReduce(Type value, Flag is_tail, Op op) {
    const lane_mask tails = ballot(bool(is_tail)) & LaneMaskGe();
    return Reduce(value, op, tails ? warp_detail::lowest(tails) + 1 : Lanes);
  }

  ASTPORT_WARP_FUNCTION Type Sum(Type value, int valid = Lanes) { return Reduce(value, hipcub::Sum(), valid); }
  template <class Flag>
  ASTPORT_WARP_FUNCTION Type HeadSegmentedSum(Type value, Flag is_head) {
    return HeadSegmentedReduce(value, is_head, hipcub::Sum());
  }
  template <class Flag>
  ASTPORT_WARP_FUNCTION Type TailSegmentedSum(Type value, Flag is_tail) {
    return TailSegmentedReduce(value, is_tail, hipcub::Sum());
  }
};

template <class Type, int Lanes>
struct leading_scan {
  struct TempStorage {};
  ASTPORT_WARP_FUNCTION leading_scan(TempStorage&) {}

  ASTPORT_WARP_FUNCTION Type Broadcast(Type value, unsigned lane) {
    return warp_detail::shuffle<warp_detail::source::index>(value, lane);
  }

  template <class Op>
  ASTPORT_WARP_FUNCTION void InclusiveScan(Type value, Type& result, Op op) {
#pragma unroll
    for (unsigned step = 1; step < Lanes; step *= 2) {
      const Type before = warp_detail::shuffle<warp_detail::source::up>(value, step);
      if (lane_id() >= step) value = op(before, value);
    }
    result = value;
  }
  template <class Op>
  ASTPORT_WARP_FUNCTION void InclusiveScan(Type value, Type& result, Op op, Type& total) {
    InclusiveScan(value, result, op);
    total = Broadcast(result, Lanes - 1);
  }

  template <class Op>
  ASTPORT_WARP_FUNCTION void Scan(Type value, Type& inclusive, Type& exclusive, Op op) {
    InclusiveScan(value, inclusive, op);
    exclusive = warp_detail::shuffle<warp_detail::source::up>(inclusive, 1);
  }
  template <class Op>
  ASTPORT_WARP_FUNCTION void Scan(Type value, Type& inclusive, Type& exclusive, Type first, Op op) {
    Scan(lane_id() ? value : Type(op(first, value)), inclusive, exclusive, op);
    if (lane_id() == 0) exclusive = first;
  }

  template <class Op>
  ASTPORT_WARP_FUNCTION void ExclusiveScan(Type value, Type& result, Op op) {
    Scan(value, value, result, op);
  }
  template <class Op>
  ASTPORT_WARP_FUNCTION void ExclusiveScan(Type value, Type& result, Op op, Type& total) {
    Scan(value, value, result, op);
    total = Broadcast(value, Lanes - 1);
  }
  template <class Op>
  ASTPORT_WARP_FUNCTION void ExclusiveScan(Type value, Type& result, Type first, Op op) {
    Scan(value, value, result, first, op);
  }
  template <class Op>
  ASTPORT_WARP_FUNCTION void ExclusiveScan(Type value, Type& result, Type first, Op op, Type& total) {
    ExclusiveScan(value, result, op, total);
    result = lane_id() ? Type(op(first, result)) : first;
  }

  template <class... Total>
  ASTPORT_WARP_FUNCTION void InclusiveSum(Type value, Type& result, Total&... total) {
    InclusiveScan(value, result, hipcub::Sum(), total...);
  }
  template <class... Total>
  ASTPORT_WARP_FUNCTION void ExclusiveSum(Type value, Type& result, Total&... total) {
    ExclusiveScan(value, result, Type(), hipcub::Sum(), total...);
  }
};

}  // namespace lanes_detail

// The warp collectives, with CUB's default width.
template <class Type, int Lanes = warp_size, int = 0>
using WarpReduce = std::conditional_t<(Lanes & (Lanes - 1)) == 0, hipcub::WarpReduce<Type, Lanes>,
                                      lanes_detail::leading_reduce<Type, Lanes>>;
template <class Type, int Lanes = warp_size, int = 0>
using WarpScan = std::conditional_t<(Lanes & (Lanes - 1)) == 0, hipcub::WarpScan<Type, Lanes>,
                                    lanes_detail::leading_scan<Type, Lanes>>;
template <class Type, int Items, int Lanes = warp_size>
using WarpExchange = hipcub::WarpExchange<Type, Items, Lanes>;
template <class Key, int Items, int Lanes = warp_size, class Value = hipcub::NullType>
using WarpMergeSort = hipcub::WarpMergeSort<Key, Items, Lanes, Value>;
template <class Type, int Items, hipcub::WarpLoadAlgorithm Algorithm = hipcub::WARP_LOAD_DIRECT,
          int Lanes = warp_size>
using WarpLoad = hipcub::WarpLoad<Type, Items, Algorithm, Lanes>;
template <class Type, int Items, hipcub::WarpStoreAlgorithm Algorithm = hipcub::WARP_STORE_DIRECT,
          int Lanes = warp_size>
using WarpStore = hipcub::WarpStore<Type, Items, Algorithm, Lanes>;

}  // namespace ASTPORT_WARP_NAMESPACE
}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_CUB_COLLECTIVES_H
