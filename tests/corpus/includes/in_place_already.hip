#include <cstdio>
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include "astport_compat/warp/intrinsics.h"
#define lane_id 7

__global__ void lanes(unsigned* out) { *out = astport::activemask() + lane_id; }
