#include "not_here.h"  // expect: MISSING_HEADER
#include <hip/hip_runtime.h>

void run(Unknown& thing) {
  hipLaunchKernelGGL(kernel, dim3(thing.blocks + 1), dim3(64), 0, 0, thing.cudaMalloc);
  hipFree(thing.data);
}
