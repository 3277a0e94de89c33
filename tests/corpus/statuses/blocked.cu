#include <cuda.h>

void release(void* host);
void release(CUdeviceptr device);  // expect: NAME_COLLISION

cudaError_t misaligned() {
  return cudaErrorTimeout;  // expect: HIP_UNSUPPORTED
}

template <typename Status> struct Traits;
template <> struct Traits<cudaError_t> {};
template <> struct Traits<CUresult> {};  // expect: NAME_COLLISION
