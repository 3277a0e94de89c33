#include <cstdio>
#include <hip/hip_runtime.h>

#define CHECK(call) ok = ok && (call) == hipSuccess

__device__ int total;
__constant__ int weights[2];

template <typename T, int N>
__global__ void add(T* out) { *out = N * weights[0] + weights[1]; total = 7; }

template <typename T>
hipError_t prefer_shared() {
  return hipFuncSetCacheConfig(reinterpret_cast<const void*>(add<T, 2>), hipFuncCachePreferShared);
}

int main() {
  bool ok = true;
  hipEvent_t plain, untimed;
  CHECK(hipEventCreate(&plain));
  CHECK(hipEventCreateWithFlags(&untimed, hipEventDisableTiming));

  const auto pointer = add<int, 2>;
  const void* erased = (const void*)pointer;
  CHECK(hipFuncSetAttribute(reinterpret_cast<const void*>(add<int, 2>), hipFuncAttributeMaxDynamicSharedMemorySize, 64));
  CHECK(hipFuncSetAttribute(reinterpret_cast<const void*>(pointer), hipFuncAttributeMaxDynamicSharedMemorySize, 64));
  CHECK(hipFuncSetAttribute(erased, hipFuncAttributeMaxDynamicSharedMemorySize, 64));
  CHECK(hipFuncSetAttribute((void*)pointer, hipFuncAttributeMaxDynamicSharedMemorySize, 64));

  const int given[] = {10, 3};
  int *out, seen = 0;
  CHECK(hipMallocManaged(&out, sizeof(int)));
  CHECK(hipMemcpyToSymbolAsync(weights, given, sizeof given, 0, hipMemcpyHostToDevice));
  hipLaunchKernelGGL(HIP_KERNEL_NAME(add<int, 2>), dim3(1), dim3(1), 0, 0, out);
  CHECK(hipMemcpyFromSymbolAsync(&seen, total, sizeof seen, 0, hipMemcpyDeviceToHost));
  CHECK(hipDeviceSynchronize());
#ifdef TUNED
  hipFuncSetCacheConfig(reinterpret_cast<const void*>(add<int, 2>), hipFuncCachePreferL1);
  hipEventCreateWithFlags(&untimed, hipEventBlockingSync);
#endif
  puts(ok && *out == 23 && seen == 7 ? "PASS" : "FAIL");
}
