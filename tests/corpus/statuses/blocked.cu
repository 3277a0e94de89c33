#include <cuda.h>

void release(void* host);
void release(CUdeviceptr device);  // expect: NAME_COLLISION

bool misaligned(cudaError_t status) {
  return status == cudaErrorMisalignedAddress;  // expect: HIP_UNSUPPORTED
}
