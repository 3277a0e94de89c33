// The device, its properties and its attributes agree that a warp has 32 lanes.
#include <algorithm>
#include <cstdio>
#include <cuda_runtime.h>

#define LANE (threadIdx.x % warpSize)
#define WIDTH_OF(pointer) (pointer)->warpSize

__device__ int own_parameter(int warpSize) { return warpSize; }

template <typename T>
__device__ T warp_sum(T value) {
  for (int step = warpSize / 2; step > 0; step /= 2) value += __shfl_xor_sync(0xffffffff, value, step);
  return value;
}

#ifdef __HIP_PLATFORM_AMD__
__device__ int neighbour(int value) { return __shfl_xor(value, 1); }
#else
__device__ int neighbour(int value) { return __shfl_xor_sync(0xffffffff, value, 1); }
#endif

__global__ void count_warps(int* count) {
  const int lanes = warp_sum(own_parameter(1));
  const unsigned odd = __ballot_sync(0xffffffff, neighbour(threadIdx.x) % 2);
  if (LANE == 0 && lanes == 32 && odd == 0x55555555) atomicAdd(count, 1);
}

int query(cudaDeviceAttr attribute) {
  int value = 0;
  cudaDeviceGetAttribute(&value, attribute, 0);
  return value;
}

template <typename Properties>
int generic_width(const Properties& properties) {
  return properties.warpSize;
}

int main() {
  cudaDeviceProp devices[1];
  cudaGetDeviceProperties(&devices[0], 0);
  int warpSize = 0, processors = 0;
  cudaDeviceGetAttribute(&warpSize, cudaDevAttrWarpSize, 0);
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);

  int* count = nullptr;
  cudaMallocManaged(&count, sizeof(int));
  *count = 0;
  count_warps<<<1, 3 * devices[0].warpSize>>>(count);
  cudaDeviceSynchronize();

  const int widths[] = {warpSize, WIDTH_OF(devices), generic_width(*devices), query(cudaDevAttrWarpSize)};
  devices[0].warpSize = 0;
  puts(*count == 3 && std::count(widths, widths + 4, 32) == 4 ? "PASS" : "FAIL");
}
