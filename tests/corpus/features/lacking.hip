// options: flags=["-rdc=true"]
#include <hip/hip_runtime.h>
__global__ void child() {}

__global__ void parent(hipTextureObject_t image, float* out) {
  *out = tex2D<float>(image, 0, 0);  // expect: ARCH_UNSUPPORTED
  hipLaunchKernelGGL(child, dim3(1), dim3(1), 0, 0);  // expect: DEVICE_LAUNCH
  hipMemsetAsync(out, 0, 4);  // expect: DEVICE_LAUNCH
}
