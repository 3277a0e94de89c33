// For code that counts on how NVIDIA's GPUs schedule the lanes of a warp.
#ifndef ASTPORT_IN_STEP_H
#define ASTPORT_IN_STEP_H

#include "../warp/intrinsics.h"

#ifdef __HIPCC__

namespace astport {

// Gives what another lane has just written. The compiler may not read it earlier, or keep an older value.
template <class Type>
__host__ __device__ inline __attribute__((always_inline)) Type& written_by_neighbour(Type& element) {
#ifdef __HIP_DEVICE_COMPILE__
  syncwarp();
#endif
  return element;
}

// The same, as a value that is read before any lane goes on to overwrite it.
template <class Type>
__host__ __device__ inline __attribute__((always_inline)) auto read_in_step(const Type& element) {
  auto value = written_by_neighbour(element);
  return written_by_neighbour(value);
}

}  // namespace astport

// Runs the next statement for each active lane of the wavefront by itself. A lane that holds a lock then
// never waits for one that spins on it.
#define ASTPORT_ONE_LANE_AT_A_TIME                                                   \
  for (unsigned long long astport_waiting = ::__ballot(true); astport_waiting != 0;  \
       astport_waiting &= astport_waiting - 1, __builtin_amdgcn_wave_barrier())      \
    if (::__lane_id() != unsigned(__builtin_ctzll(astport_waiting))) {               \
    } else

#endif  // __HIPCC__
#endif  // ASTPORT_IN_STEP_H
