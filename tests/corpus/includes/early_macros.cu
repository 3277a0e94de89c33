// nvcc has read its own headers before these are defined.
#define T float
#define B 16
#include <cuda_runtime.h>
#include "early_macros.h"

__global__ void broadcast(T* out) { *out = first(*out); }
