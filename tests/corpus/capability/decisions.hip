#include <cstdio>
#include <hip/hip_runtime.h>
#include "astport_compat/threads/capability.h"

struct Version {
  int major, minor;
};

bool has_tensor_cores(const hipDeviceProp_t& device, Version library) {
  printf("%d.%d\n", ASTPORT_CUDA_MAJOR(device.major), ASTPORT_CUDA_MINOR(device.minor));
  if (library.major > 2) return false;
  return ASTPORT_CUDA_MAJOR(device.major) > 7 || (ASTPORT_CUDA_MAJOR(device.major) == 7 && ASTPORT_CUDA_MINOR(device.minor) >= 5);  // expect: COMPUTE_CAPABILITY
}

int number(const hipDeviceProp_t* device) { return 10 * ASTPORT_CUDA_MAJOR(device->major) + ASTPORT_CUDA_MINOR(device->minor); }  // expect: COMPUTE_CAPABILITY

int by_attribute() {
  int major = 0;
  astport_device_get_attribute(&major, hipDeviceAttributeComputeCapabilityMajor, 0);  // expect: COMPUTE_CAPABILITY
  return major;
}

bool by_platform(const hipDeviceProp_t& props) {
#ifdef __HIP_PLATFORM_AMD__
  return props.major == 9;
#else
  return props.major >= 8;
#endif
}

#ifdef OLD_DEVICES
bool is_old(const hipDeviceProp_t& props) { return ASTPORT_CUDA_MAJOR(props.major) < 3; }
bool is_new(const hipDeviceProp_t& props) { return ASTPORT_CUDA_MAJOR(props.major) > 8; }  // expect: COMPUTE_CAPABILITY
#endif

int compiled_for(hipFunction_t function) {
  int version = 0;
  astport_func_get_attribute(&version, HIP_FUNC_ATTRIBUTE_BINARY_VERSION, function);  // expect: COMPUTE_CAPABILITY
  return version;
}
