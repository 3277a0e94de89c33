// options: warp="native"
#define ASTPORT_NATIVE_WARP
#include <hip/hip_runtime.h>
#include "astport_compat/ptx/bit_fields.h"
#include "astport_compat/ptx/threads.h"
__global__ void kernel(unsigned* out) {
  out[0] = astport::ptx::laneid();  // expect: ASSUMES_32_LANES
  out[1] = astport::ptx::brev_b32(out[2]);
}
