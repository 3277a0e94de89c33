#include <cstdio>
#include <cuda_runtime.h>

#define CHECK(call) ok = ok && (call) == cudaSuccess

__device__ int total;
__constant__ int weights[2];

template <typename T, int N>
__global__ void add(T* out) { *out = N * weights[0] + weights[1]; total = 7; }

template <typename T>
cudaError_t prefer_shared() {
  return cudaFuncSetCacheConfig(add<T, 2>, cudaFuncCachePreferShared);
}

int main() {
  bool ok = true;
  cudaEvent_t plain, untimed;
  CHECK(cudaEventCreate(&plain));
  CHECK(cudaEventCreate(&untimed, cudaEventDisableTiming));

  const auto pointer = add<int, 2>;
  const void* erased = (const void*)pointer;
  CHECK(cudaFuncSetAttribute(add<int, 2>, cudaFuncAttributeMaxDynamicSharedMemorySize, 64));
  CHECK(cudaFuncSetAttribute(pointer, cudaFuncAttributeMaxDynamicSharedMemorySize, 64));
  CHECK(cudaFuncSetAttribute(erased, cudaFuncAttributeMaxDynamicSharedMemorySize, 64));
  CHECK(cudaFuncSetAttribute((void*)pointer, cudaFuncAttributeMaxDynamicSharedMemorySize, 64));

  const int given[] = {10, 3};
  int *out, seen = 0;
  CHECK(cudaMallocManaged(&out, sizeof(int)));
  CHECK(cudaMemcpyToSymbolAsync(weights, given, sizeof given));
  add<int, 2><<<1, 1>>>(out);
  CHECK(cudaMemcpyFromSymbolAsync(&seen, total, sizeof seen, 0));
  CHECK(cudaDeviceSynchronize());
#ifdef TUNED
  cudaFuncSetCacheConfig(add<int, 2>, cudaFuncCachePreferL1);
  cudaEventCreate(&untimed, cudaEventBlockingSync);
#endif
  puts(ok && *out == 23 && seen == 7 ? "PASS" : "FAIL");
}
