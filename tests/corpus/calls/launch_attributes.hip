// needs: ROCm 7
#include <hip/hip_runtime.h>
#include "astport_compat/runtime/hints.h"
#include "astport_compat/runtime/launch_attributes.h"

__global__ void scale(float* values, double factor) { values[threadIdx.x] *= factor; }

hipError_t launch(float* values, hipStream_t stream, const hipLaunchAttributeValue& window) {
  astport_succeed(hipSuccess, stream, hipLaunchAttributeAccessPolicyWindow, &window);
  hipLaunchAttribute urgent = {};
  urgent.id = hipLaunchAttributePriority;
  urgent.val.priority = -1;
  const hipLaunchConfig_t config = {dim3(1), dim3(32), 0, stream, &urgent, 1};
  return astport_launch_kernel_ex(&config, scale, values, 2);
}
