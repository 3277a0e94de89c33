// Only the device's parse can tell that this member is the project's own.
#include <hip/hip_runtime.h>
struct Pool { __device__ int cudaFree() { return 0; } };

struct Arena : Pool {
  __device__ int release() {
#ifdef __HIP_DEVICE_COMPILE__
    return cudaFree();
#else
    return 1;
#endif
  }
};
