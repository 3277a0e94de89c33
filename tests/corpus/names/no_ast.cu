// Macros that are never used, templates that are never instantiated and branches that are off.
#include <cuda_runtime.h>
#include <cublas_v2.h>

#define SYNC(stream) \
  cudaStreamSynchronize(stream) /* cudaStreamSynchronize */
#define RESET() cudaCtxResetPersistingL2Cache()  // expect: HIP_UNSUPPORTED

template <typename T>
cudaError_t upload(T* to, const T* from, cublasHandle_t handle) {
  cublasSetStream(handle, cudaStreamPerThread);
  return cudaMemcpy(to, from, sizeof(T), cudaMemcpyHostToDevice);
}

#if 0
don't lex this as a character: cudaDeviceProp properties;
#elif defined(WITH_EVENTS)
struct cudaDeviceProp properties;
const unsigned flags = mask & cudaEventDisableTiming;
static cudaEvent_t events[2];
#error cudaEventRecord is not a call here
#endif
const char* raw = R"(cudaFree(" ) )";
