#include <hip/hip_runtime.h>
#include "astport_compat/warp/intrinsics.h"
#define VOTE(kind, predicate) astport::kind##_sync(0xffffffff, predicate)

__global__ void votes(unsigned* out) { *out = VOTE(ballot, threadIdx.x < 3) + VOTE(any, *out); }
