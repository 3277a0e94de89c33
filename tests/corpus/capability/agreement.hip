// options: flags=["-arch=sm_75"]
#include <cstdio>
#include <hip/hip_runtime.h>
#include "astport_compat/runtime/cuda_target.h"
#include "astport_compat/threads/capability.h"
#include "astport_compat/warp/size.h"
#include <tuple>

__global__ void architecture(int* out) {
#ifdef __HIP_DEVICE_COMPILE__
  *out = ASTPORT_CUDA_ARCH;
#endif
}

int attribute(hipDeviceAttribute_t which) {
  int value = 0;
  astport::device_get_attribute(&value, which, 0);
  return value;
}

int main() {
  int* arch = nullptr;
  hipMallocManaged(&arch, sizeof(int));
  hipLaunchKernelGGL(architecture, dim3(1), dim3(1), 0, 0, arch);
  hipDeviceSynchronize();

  hipDeviceProp_t device = {};
  bool ok = !ASTPORT_CUDA_MAJOR(device.major);  // expect: COMPUTE_CAPABILITY
  hipGetDeviceProperties(&device, 0);
  const bool fast_logits = ASTPORT_CUDA_MAJOR(device.major) * 100 + ASTPORT_CUDA_MINOR(device.minor) * 10 == *arch;  // expect: COMPUTE_CAPABILITY
  ok = ok && fast_logits && std::tie(ASTPORT_CUDA_MAJOR(device.major), ASTPORT_CUDA_MINOR(device.minor)) == std::make_tuple(7, 5);  // expect: COMPUTE_CAPABILITY

  int major = 0, minor = 0;
  astport_device_get_attribute(&major, hipDeviceAttributeComputeCapabilityMajor, 0);  // expect: COMPUTE_CAPABILITY
  astport_device_get_attribute(&minor, hipDeviceAttributeComputeCapabilityMinor, 0);
  ok = ok && major == 7 && minor == 5 && attribute(hipDeviceAttributeComputeCapabilityMinor) == 5;
  major = minor = 0;
  astport_device_compute_capability(&major, &minor, 0);  // expect: COMPUTE_CAPABILITY
  ok = ok && major == 7 && minor == 5;

  hipFuncAttributes kernel;
  hipFuncGetAttributes(&kernel, reinterpret_cast<const void*>(architecture));
  ok = ok && ASTPORT_CUDA_CAPABILITY(kernel.ptxVersion) == 75 && ASTPORT_CUDA_CAPABILITY(kernel.binaryVersion) == 75;  // expect: COMPUTE_CAPABILITY

  hipDeviceProp_t wanted = {};
  wanted.major = 6;
  ok = ok && wanted.major == 6;

  const int generation = device.major;  // expect: COMPUTE_CAPABILITY
#ifdef __HIP_PLATFORM_AMD__
  ok = ok && generation >= 9 && device.major == generation;
#endif
  puts(ok ? "PASS" : "FAIL");
  return !ok;
}
