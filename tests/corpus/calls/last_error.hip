// options: rocm="6.4"
#include <hip/hip_runtime.h>
#include "astport_compat/runtime/last_error.h"

__global__ void step() {}

hipError_t run() {
  hipLaunchKernelGGL(step, dim3(1), dim3(256), 0, 0);
  hipDeviceSynchronize();
  return hipGetLastError();
}
