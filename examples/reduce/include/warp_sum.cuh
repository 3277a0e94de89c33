#pragma once

// Lane 0 ends up with the sum over its warp.
template <typename T>
__device__ T warp_sum(T value) {
#if __CUDA_ARCH__ >= 700
  for (int step = warpSize / 2; step > 0; step /= 2)
    value += __shfl_down_sync(0xffffffff, value, step);
#endif
  return value;
}
