// A field is renamed by the declared type of its object.
#include <cuda.h>

void configure(cudaKernelNodeParams* params) { params->gridDim.x = params->blockDim.x; }

#ifdef OTHER_BUILD
int flags(const cudaDeviceProp& properties, CUDA_MEMCPY2D* copy) {
  copy->srcMemoryType = CU_MEMORYTYPE_HOST;
  return properties.multiProcessorCount;
}
#endif
