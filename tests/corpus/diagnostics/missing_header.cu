#include "not_here.h"  // expect: MISSING_HEADER
#include <cuda_runtime.h>

void run(Unknown& thing) {
  kernel<<<thing.blocks + 1, 64>>>(thing.cudaMalloc);
  cudaFree(thing.data);
}
