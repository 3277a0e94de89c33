// The second argument of __launch_bounds__ counts blocks on a multiprocessor in CUDA, but wavefronts on
// one SIMD unit in HIP. CUDA's third is about clusters of blocks, which AMD GPUs lack.
#ifndef ASTPORT_LAUNCH_BOUNDS_H
#define ASTPORT_LAUNCH_BOUNDS_H

#include "../warp/size.h"

// HIP's arguments, from CUDA's. Those may hold the commas of templates.
#define ASTPORT_FROM_CUDA_BOUNDS(...) \
  astport::threads_per_block(__VA_ARGS__), astport::waves_per_simd(__VA_ARGS__)

namespace astport {

constexpr int threads_per_block(int threads, int = 1, int = 1) { return threads; }

// What each of a compute unit's four SIMD units holds when the blocks are resident. Every GPU can hold 8.
constexpr int waves_per_simd(int threads, int blocks = 1, int = 1) {
  const int waves = (threads + wavefront_size - 1) / wavefront_size * blocks;
  return waves <= 4 ? 1 : waves >= 32 ? 8 : (waves + 3) / 4;
}

}  // namespace astport

#endif  // ASTPORT_LAUNCH_BOUNDS_H
