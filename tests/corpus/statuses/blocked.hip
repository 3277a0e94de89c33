#include <hip/hip_runtime.h>

void release(void* host);
void release(hipDeviceptr_t device);  // expect: NAME_COLLISION

hipError_t misaligned() {
  return cudaErrorTimeout;  // expect: HIP_UNSUPPORTED
}

template <typename Status> struct Traits;
template <> struct Traits<hipError_t> {};
template <> struct Traits<hipError_t> {};  // expect: NAME_COLLISION
