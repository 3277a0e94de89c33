#include <cstdio>
#include <cuda.h>
#include <cuda_runtime.h>

struct Version {
  int major, minor;
};

bool has_tensor_cores(const cudaDeviceProp& device, Version library) {
  printf("%d.%d\n", device.major, device.minor);
  if (library.major > 2) return false;
  return device.major > 7 || (device.major == 7 && device.minor >= 5);  // expect: COMPUTE_CAPABILITY
}

int number(const cudaDeviceProp* device) { return 10 * device->major + device->minor; }  // expect: COMPUTE_CAPABILITY

int by_attribute() {
  int major = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);  // expect: COMPUTE_CAPABILITY
  return major;
}

bool by_platform(const cudaDeviceProp& props) {
#ifdef __HIP_PLATFORM_AMD__
  return props.major == 9;
#else
  return props.major >= 8;
#endif
}

#ifdef OLD_DEVICES
bool is_old(const cudaDeviceProp& props) { return props.major < 3; }
bool is_new(const cudaDeviceProp& props) { return props.major > 8; }  // expect: COMPUTE_CAPABILITY
#endif

int compiled_for(CUfunction function) {
  int version = 0;
  cuFuncGetAttribute(&version, CU_FUNC_ATTRIBUTE_BINARY_VERSION, function);  // expect: COMPUTE_CAPABILITY
  return version;
}
