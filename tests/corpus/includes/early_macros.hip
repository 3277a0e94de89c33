// nvcc has read its own headers before these are defined.
#include <hip/hip_runtime.h>
#define T float
#define B 16
#include "early_macros.h"

__global__ void broadcast(T* out) { *out = first(*out); }
