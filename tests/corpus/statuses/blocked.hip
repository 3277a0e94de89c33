#include <hip/hip_runtime.h>

void release(void* host);
void release(hipDeviceptr_t device);  // expect: NAME_COLLISION

bool misaligned(hipError_t status) {
  return status == cudaErrorMisalignedAddress;  // expect: HIP_UNSUPPORTED
}
