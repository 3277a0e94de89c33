#include <cstdio>
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#include <cufft.h>
#include <nvrtc.h>

int failures = 0;
void expect(bool holds, int line) {
  if (!holds) ++failures, std::printf("line %d\n", line);
}

void hints() {
  size_t size = 0;
  const cudaLimit fifo = cudaLimitPrintfFifoSize;
  expect(cudaProfilerStart() == cudaSuccess && cudaProfilerStop() == cudaSuccess, __LINE__);
  expect(cudaDeviceSetLimit(fifo, 1 << 24) == cudaSuccess, __LINE__);
  expect(cudaDeviceGetLimit(&size, cudaLimitPrintfFifoSize) == cudaSuccess && size == 1 << 24, __LINE__);
  expect(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 24) == cudaSuccess, __LINE__);
  expect(cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_L1) == CUDA_SUCCESS, __LINE__);
  expect(cuCtxSynchronize() == CUDA_SUCCESS, __LINE__);
  int is_tcc = -1;
  expect(cudaDeviceGetAttribute(&is_tcc, cudaDevAttrTccDriver, 0) == cudaSuccess && is_tcc == 0, __LINE__);
}

void versions() {
  int version = 0, minor = -1;
  expect(cudaRuntimeGetVersion(&version) == cudaSuccess && version == CUDART_VERSION, __LINE__);
  expect(cuDriverGetVersion(&version) == CUDA_SUCCESS && version >= CUDA_VERSION, __LINE__);
  expect(nvrtcVersion(&version, &minor) == NVRTC_SUCCESS && version * 1000 + minor * 10 == CUDA_VERSION, __LINE__);
  expect(cufftGetVersion(&version) == CUFFT_SUCCESS && version == CUFFT_VERSION, __LINE__);
  expect(cublasGetVersion(nullptr, &version) == CUBLAS_STATUS_SUCCESS && version == CUBLAS_VERSION, __LINE__);
  expect(cublasGetProperty(MAJOR_VERSION, &version) == CUBLAS_STATUS_SUCCESS, __LINE__);
  expect(version == CUBLAS_VER_MAJOR && cublasLtGetVersion() == CUBLAS_VERSION, __LINE__);
}

int rocm_major() {
  int version = 0;
  (void)cudaRuntimeGetVersion(&version);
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
