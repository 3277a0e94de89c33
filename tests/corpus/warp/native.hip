// options: warp="native"
#define ASTPORT_NATIVE_WARP
#include <hip/hip_runtime.h>
#include "astport_compat/device/scalar_intrinsics.h"
#include "astport_compat/warp/intrinsics.h"
#include "astport_compat/warp/size.h"
#include <cstdint>

#define WARP_SIZE 32
constexpr int kTile = 32;

__device__ int any_width(int value) {
  for (int step = astport::warp_size / 2; step > 0; step /= 2) value += astport::shfl_xor_sync(0xffffffff, value, step);
  for (int step = 16; step > 0; step /= 2) value += astport::shfl_xor_sync(0xffffffff, value, step, 32);
  const uint64_t votes = astport::ballot_sync(0xffffffff, value > 5);
  if (threadIdx.x > 5) value += astport::popcll(votes);
  return value / 32;
}

__device__ int only_32(int value) {
  const int lane = threadIdx.x & (WARP_SIZE - 1);           // expect: ASSUMES_32_LANES
  const int warp = threadIdx.x >> 5;                        // expect: ASSUMES_32_LANES
  const unsigned votes = astport::ballot_sync(0xffffffff, value);  // expect: ASSUMES_32_LANES
  value = astport::any_sync(0x0000ffff, value);                    // expect: ASSUMES_32_LANES
  for (int step = 16; step > 0; step /= 2)
    value += astport::shfl_down_sync(0xffffffff, value, step);  // expect: ASSUMES_32_LANES
  return lane + warp + votes + value;
}

int on_the_host(const hipDeviceProp_t& device) { return device.warpSize; }
