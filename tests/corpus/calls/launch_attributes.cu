// needs: ROCm 7
#include <cuda_runtime.h>

__global__ void scale(float* values, double factor) { values[threadIdx.x] *= factor; }

cudaError_t launch(float* values, cudaStream_t stream, const cudaStreamAttrValue& window) {
  cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &window);
  cudaLaunchAttribute urgent = {};
  urgent.id = cudaLaunchAttributePriority;
  urgent.val.priority = -1;
  const cudaLaunchConfig_t config = {dim3(1), dim3(32), 0, stream, &urgent, 1};
  return cudaLaunchKernelEx(&config, scale, values, 2);
}
