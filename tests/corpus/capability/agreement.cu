// options: flags=["-arch=sm_75"]
#include <cstdio>
#include <cuda.h>
#include <cuda_runtime.h>
#include <tuple>

__global__ void architecture(int* out) {
#ifdef __CUDA_ARCH__
  *out = __CUDA_ARCH__;
#endif
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  cudaDeviceGetAttribute(&value, which, 0);
  return value;
}

int main() {
  int* arch = nullptr;
  cudaMallocManaged(&arch, sizeof(int));
  architecture<<<1, 1>>>(arch);
  cudaDeviceSynchronize();

  cudaDeviceProp device = {};
  bool ok = !device.major;  // expect: COMPUTE_CAPABILITY
  cudaGetDeviceProperties(&device, 0);
  const bool fast_logits = device.major * 100 + device.minor * 10 == *arch;  // expect: COMPUTE_CAPABILITY
  ok = ok && fast_logits && std::tie(device.major, device.minor) == std::make_tuple(7, 5);  // expect: COMPUTE_CAPABILITY

  int major = 0, minor = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);  // expect: COMPUTE_CAPABILITY
  cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0);
  ok = ok && major == 7 && minor == 5 && attribute(cudaDevAttrComputeCapabilityMinor) == 5;
  major = minor = 0;
  cuDeviceComputeCapability(&major, &minor, 0);  // expect: COMPUTE_CAPABILITY
  ok = ok && major == 7 && minor == 5;

  cudaFuncAttributes kernel;
  cudaFuncGetAttributes(&kernel, architecture);
  ok = ok && kernel.ptxVersion == 75 && kernel.binaryVersion == 75;  // expect: COMPUTE_CAPABILITY

  cudaDeviceProp wanted = {};
  wanted.major = 6;
  ok = ok && wanted.major == 6;

  const int generation = device.major;  // expect: COMPUTE_CAPABILITY
#ifdef __HIP_PLATFORM_AMD__
  ok = ok && generation >= 9 && device.major == generation;
#endif
  puts(ok ? "PASS" : "FAIL");
  return !ok;
}
