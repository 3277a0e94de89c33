#include <cstdio>
#include <hip/hip_runtime.h>

struct Version {
  int major, minor;
};

bool has_tensor_cores(const hipDeviceProp_t& device, Version library) {
  printf("%d.%d\n", device.major, device.minor);
  if (library.major > 2) return false;
  return device.major > 7 || (device.major == 7 && device.minor >= 5);  // expect: COMPUTE_CAPABILITY
}

int number(const hipDeviceProp_t* device) { return 10 * device->major + device->minor; }  // expect: COMPUTE_CAPABILITY

int by_attribute() {
  int major = 0;
  hipDeviceGetAttribute(&major, hipDeviceAttributeComputeCapabilityMajor, 0);  // expect: COMPUTE_CAPABILITY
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
bool is_old(const hipDeviceProp_t& props) { return props.major < 3; }  // expect: COMPUTE_CAPABILITY
#endif
