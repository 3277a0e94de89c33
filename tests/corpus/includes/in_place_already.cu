#include <cstdio>
#include <cuda_runtime.h>
#include <cuda_fp16.h>
#define lane_id 7

__global__ void lanes(unsigned* out) { *out = __activemask() + lane_id; }
