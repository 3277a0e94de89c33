// An AMD branch has the hardware's width, so the code around it keeps that width too.
#include <cstdio>

#ifdef __HIP_PLATFORM_AMD__
constexpr int kWarp = warpSize;  // expect: NATIVE_WARP
#else
constexpr int kWarp = 32;
#endif

__global__ void total(int* sum) {
  int value = threadIdx.x;
  for (int step = warpSize / 2; step > 0; step /= 2) value += __shfl_down_sync(0xffffffff, value, step);
  if (threadIdx.x % kWarp == 0) atomicAdd(sum, value);
}

int main() {
  int* sum = nullptr;
  cudaMallocManaged(&sum, sizeof(int));
  *sum = 0;
  total<<<1, 128>>>(sum);
  cudaDeviceSynchronize();
  puts(*sum == 127 * 64 ? "PASS" : "FAIL");
}
