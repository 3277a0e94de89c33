#include <cstdio>
#include <hipblaslt/hipblaslt.h>
#include <hipblas/hipblas.h>
#include <hip/hip_runtime.h>
#include <hip/hip_runtime_api.h>
#include <hipfft/hipfft.h>
#include <hip/hiprtc.h>
#include "astport_compat/libraries/versions.h"
#include "astport_compat/runtime/cuda_target.h"
#include "astport_compat/runtime/device_attributes.h"
#include "astport_compat/runtime/hints.h"
#include "astport_compat/runtime/version_queries.h"

int failures = 0;
void expect(bool holds, int line) {
  if (!holds) ++failures, std::printf("line %d\n", line);
}

void hints() {
  size_t size = 0;
  const hipLimit_t fifo = hipLimitPrintfFifoSize;
  expect(astport_take_hint() == hipSuccess && astport_take_hint() == hipSuccess, __LINE__);
  expect(astport_device_set_limit(fifo, 1 << 24) == hipSuccess, __LINE__);
  expect(astport_device_get_limit(&size, hipLimitPrintfFifoSize) == hipSuccess && size == 1 << 24, __LINE__);
  expect(hipDeviceSetLimit(hipLimitMallocHeapSize, 1 << 24) == hipSuccess, __LINE__);
  expect(hipDeviceSetCacheConfig(hipFuncCachePreferL1) == hipSuccess, __LINE__);
  expect(hipDeviceSynchronize() == hipSuccess, __LINE__);
  int is_tcc = -1;
  expect(astport_listed_attribute(&is_tcc, hipDeviceAttributeTccDriver, 0) == hipSuccess && is_tcc == 0, __LINE__);
}

void versions() {
  int version = 0, minor = -1;
  expect(astport_get_cuda_version(&version) == hipSuccess && version == ASTPORT_CUDA_VERSION, __LINE__);
  expect(astport_get_cuda_version(&version) == hipSuccess && version >= ASTPORT_CUDA_VERSION, __LINE__);
  expect(ASTPORT_GET_RTC_VERSION(HIPRTC_SUCCESS, &version, &minor) == HIPRTC_SUCCESS && version * 1000 + minor * 10 == ASTPORT_CUDA_VERSION, __LINE__);
  expect(ASTPORT_GET_VERSION(HIPFFT_SUCCESS, ASTPORT_CUFFT_VERSION, &version) == HIPFFT_SUCCESS && version == ASTPORT_CUFFT_VERSION, __LINE__);
  expect(ASTPORT_GET_HANDLE_VERSION(HIPBLAS_STATUS_SUCCESS, ASTPORT_CUBLAS_VERSION, nullptr, &version) == HIPBLAS_STATUS_SUCCESS && version == ASTPORT_CUBLAS_VERSION, __LINE__);
  expect(ASTPORT_GET_VERSION_PART(HIPBLAS_STATUS_SUCCESS, ASTPORT_CUBLAS_MAJOR, HIP_LIBRARY_MAJOR_VERSION, &version) == HIPBLAS_STATUS_SUCCESS, __LINE__);
  expect(version == ASTPORT_CUBLAS_MAJOR && astport_cublas_version() == ASTPORT_CUBLAS_VERSION, __LINE__);
}

int rocm_major() {
  int version = 0;
  (void)hipRuntimeGetVersion(&version);
#ifdef __HIP_PLATFORM_AMD__
  return version / 10000000;
#else
  return 0;
#endif
}

int main() {
  hints();
  versions();
  expect(rocm_major() == 6 || rocm_major() == 7, __LINE__);
  std::puts(failures ? "FAIL" : "PASS");
}
