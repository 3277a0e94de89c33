// A field is renamed by the declared type of its object.
#include <hip/hip_runtime.h>

void configure(hipKernelNodeParams* params) { params->gridDim.x = params->blockDim.x; }

#ifdef OTHER_BUILD
int flags(const hipDeviceProp_t& properties, hip_Memcpy2D* copy) {
  copy->srcMemoryType = hipMemoryTypeHost;
  return properties.multiProcessorCount;
}
#endif
