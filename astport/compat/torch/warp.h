// ATen's warp helpers, for warps of 32 lanes. In a ROCm build of PyTorch they span a wavefront, and ignore masks.
#ifndef ASTPORT_TORCH_WARP_H
#define ASTPORT_TORCH_WARP_H

#include <limits>

#include "../warp/cub_lanes.h"

namespace astport {
inline namespace ASTPORT_WARP_NAMESPACE {

constexpr int device_warp_size() { return warp_size; }

namespace cuda_utils {
constexpr int kCUDABlockReduceMaxThreads() { return warp_size * warp_size; }
}

#ifdef __HIPCC__

#define ASTPORT_ATEN_SHUFFLE(name, from, Lane)                                                        \
  template <class Type>                                                                               \
  ASTPORT_WARP_FUNCTION Type name(ASTPORT_MAYBE_UNSET Type value, Lane lane, int width = warp_size,   \
                                  lane_mask = all_lanes) {                                            \
    return warp_detail::shuffle<warp_detail::source::from>(value, lane, width);                       \
  }
ASTPORT_ATEN_SHUFFLE(WARP_SHFL, index, int)
ASTPORT_ATEN_SHUFFLE(WARP_SHFL_UP, up, unsigned)
ASTPORT_ATEN_SHUFFLE(WARP_SHFL_DOWN, down, unsigned)
ASTPORT_ATEN_SHUFFLE(WARP_SHFL_XOR, butterfly, int)
#undef ASTPORT_ATEN_SHUFFLE

ASTPORT_WARP_FUNCTION int getLaneId() { return lane_id(); }

namespace cuda_utils {

struct Block1D {
  ASTPORT_WARP_FUNCTION static int Tid() { return threadIdx.x; }
  ASTPORT_WARP_FUNCTION static int Warps() { return blockDim.x / warp_size; }
};

struct Block2D {
  ASTPORT_WARP_FUNCTION static int Tid() { return threadIdx.y * blockDim.x + threadIdx.x; }
  ASTPORT_WARP_FUNCTION static int Warps() { return blockDim.y * blockDim.x / warp_size; }
};

// Each reduction leaves its result in the first thread.
template <class Type, class Op>
ASTPORT_WARP_FUNCTION Type WarpReduce(Type value, const Op& op) {
#pragma unroll
  for (int step = warp_size / 2; step > 0; step /= 2) value = op.combine(value, op.warp_shfl_down(value, step));
  return value;
}

template <class Type, class Op, class Block = Block1D>
ASTPORT_WARP_FUNCTION Type BlockReduce(Type value, const Op& op, const Type& neutral, Type* of_warps) {
  const int thread = Block::Tid();
  value = cuda_utils::WarpReduce(value, op);
  __syncthreads();  // the call before may still be reading
  if (thread % warp_size == 0) of_warps[thread / warp_size] = value;
  __syncthreads();
  if (thread >= warp_size) return neutral;
  return cuda_utils::WarpReduce<Type>(thread < Block::Warps() ? of_warps[thread] : neutral, op);
}

template <class Type>
struct shuffled {
  ASTPORT_WARP_FUNCTION Type warp_shfl_down(Type value, int step) const {
    return astport::WARP_SHFL_DOWN(value, step);
  }
};
template <class Type>
struct sum : shuffled<Type> {
  ASTPORT_WARP_FUNCTION Type combine(Type a, Type b) const { return a += b; }
};
template <class Type>
struct max_or_nan : shuffled<Type> {
  ASTPORT_WARP_FUNCTION Type combine(Type a, Type b) const { return b != b || a < b ? b : a; }
};

template <class Type>
ASTPORT_WARP_FUNCTION Type WarpReduceSum(Type value) {
  return cuda_utils::WarpReduce(value, sum<Type>());
}
template <class Type>
ASTPORT_WARP_FUNCTION Type WarpReduceMax(Type value) {
  return cuda_utils::WarpReduce(value, max_or_nan<Type>());
}
template <class Type, class Block = Block1D>
ASTPORT_WARP_FUNCTION Type BlockReduceSum(Type value, Type* of_warps) {
  return cuda_utils::BlockReduce<Type, sum<Type>, Block>(value, {}, Type(0), of_warps);
}
template <class Type, class Block = Block1D>
ASTPORT_WARP_FUNCTION Type BlockReduceMax(Type value, Type* of_warps) {
  const Type lowest = std::numeric_limits<Type>::lowest();
  return cuda_utils::BlockReduce<Type, max_or_nan<Type>, Block>(value, {}, lowest, of_warps);
}

}  // namespace cuda_utils

#endif  // __HIPCC__

}  // namespace ASTPORT_WARP_NAMESPACE
}  // namespace astport

#endif  // ASTPORT_TORCH_WARP_H
