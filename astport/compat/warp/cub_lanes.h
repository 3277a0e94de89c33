// CUB's helpers that depend on the width of a warp. hipCUB's own count lanes across the whole wavefront.
#ifndef ASTPORT_WARP_CUB_H
#define ASTPORT_WARP_CUB_H

#include "intrinsics.h"

namespace astport {
inline namespace ASTPORT_WARP_NAMESPACE {

constexpr int log_warp_size = warp_size == 64 ? 6 : 5;

// CUB's macros take an architecture, and ignore it.
constexpr int warp_threads(int) { return warp_size; }
constexpr int log_warp_threads(int) { return log_warp_size; }

#ifdef __HIPCC__

ASTPORT_WARP_FUNCTION unsigned LaneId() { return lane_id(); }
ASTPORT_WARP_FUNCTION unsigned WarpId() {
  return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) / warp_size;
}

ASTPORT_WARP_FUNCTION lane_mask LaneMaskLt() { return warp_detail::lanes_below(); }
ASTPORT_WARP_FUNCTION lane_mask LaneMaskLe() { return LaneMaskLt() << 1 | 1; }
ASTPORT_WARP_FUNCTION lane_mask LaneMaskGt() { return all_lanes ^ LaneMaskLe(); }
ASTPORT_WARP_FUNCTION lane_mask LaneMaskGe() { return all_lanes ^ LaneMaskLt(); }

template <int Threads, int = 0>
__host__ __device__ lane_mask WarpMask(unsigned logical_warp) {
  constexpr bool several = Threads < warp_size && (Threads & (Threads - 1)) == 0;
  return all_lanes >> (warp_size - Threads) << (several ? logical_warp * Threads : 0);
}

ASTPORT_WARP_FUNCTION void WARP_SYNC(lane_mask mask) { syncwarp(mask); }
ASTPORT_WARP_FUNCTION int WARP_ANY(int predicate, lane_mask mask) { return any_sync(mask, predicate); }
ASTPORT_WARP_FUNCTION int WARP_ALL(int predicate, lane_mask mask) { return all_sync(mask, predicate); }
ASTPORT_WARP_FUNCTION lane_mask WARP_BALLOT(int predicate, lane_mask mask = all_lanes) {
  return ballot_sync(mask, predicate);
}
ASTPORT_WARP_FUNCTION unsigned SHFL_IDX_SYNC(ASTPORT_MAYBE_UNSET unsigned word, int lane, lane_mask mask) {
  return shfl_sync(mask, word, lane);
}

template <int LabelBits, int ActiveThreads = warp_size>
ASTPORT_WARP_FUNCTION lane_mask MatchAny(unsigned label) {
  return match_any_sync(all_lanes >> (warp_size - ActiveThreads), label << (32 - LabelBits));
}

// A thread keeps its own value if the source is before `first` or after `last`, which hipCUB ignores.
template <int Threads, class Type>
ASTPORT_WARP_FUNCTION Type ShuffleUp(Type value, int offset, int first, lane_mask) {
  const bool valid = int(lane_id() % Threads) - offset >= first % Threads;
  return warp_detail::shuffle<warp_detail::source::up>(value, valid ? offset : 0, Threads);
}
template <int Threads, class Type>
ASTPORT_WARP_FUNCTION Type ShuffleDown(Type value, int offset, int last, lane_mask) {
  const bool valid = int(lane_id() % Threads) + offset <= last % Threads;
  return warp_detail::shuffle<warp_detail::source::down>(value, valid ? offset : 0, Threads);
}

#endif  // __HIPCC__

}  // namespace ASTPORT_WARP_NAMESPACE
}  // namespace astport

#endif  // ASTPORT_WARP_CUB_H
