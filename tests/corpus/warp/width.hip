// The device, its properties and its attributes agree that a warp has 32 lanes.
#include <algorithm>
#include <cstdio>
#include <hip/hip_runtime.h>
#include "astport_compat/warp/intrinsics.h"
#include "astport_compat/warp/size.h"

#define LANE (threadIdx.x % astport::warp_size)
#define WIDTH_OF(pointer) astport::warp_width((pointer)->warpSize)

__device__ int own_parameter(int warpSize) { return warpSize; }

template <typename T>
__device__ T warp_sum(T value) {
  for (int step = astport::warp_size / 2; step > 0; step /= 2) value += astport::shfl_xor_sync(0xffffffff, value, step);
  return value;
}

#ifdef __HIP_PLATFORM_AMD__
__device__ int neighbour(int value) { return __shfl_xor(value, 1); }
#else
__device__ int neighbour(int value) { return __shfl_xor_sync(0xffffffff, value, 1); }
#endif

__global__ void count_warps(int* count) {
  const int lanes = warp_sum(own_parameter(1));
  const unsigned odd = astport::ballot_sync(0xffffffff, neighbour(threadIdx.x) % 2);
  if (LANE == 0 && lanes == 32 && odd == 0x55555555) atomicAdd(count, 1);
}

int query(hipDeviceAttribute_t attribute) {
  int value = 0;
  astport::device_get_attribute(&value, attribute, 0);
  return value;
}

template <typename Properties>
int generic_width(const Properties& properties) {
  return astport::warp_width(properties.warpSize);
}

int main() {
  hipDeviceProp_t devices[1];
  hipGetDeviceProperties(&devices[0], 0);
  int warpSize = 0, processors = 0;
  astport::device_get_attribute(&warpSize, hipDeviceAttributeWarpSize, 0);
  hipDeviceGetAttribute(&processors, hipDeviceAttributeMultiprocessorCount, 0);

  int* count = nullptr;
  hipMallocManaged(&count, sizeof(int));
  *count = 0;
  hipLaunchKernelGGL(count_warps, dim3(1), dim3(3 * astport::warp_width(devices[0].warpSize)), 0, 0, count);
  hipDeviceSynchronize();

  const int widths[] = {warpSize, WIDTH_OF(devices), generic_width(*devices), query(hipDeviceAttributeWarpSize)};
  devices[0].warpSize = 0;
  puts(*count == 3 && std::count(widths, widths + 4, 32) == 4 ? "PASS" : "FAIL");
}
