// Macros that are never used, templates that are never instantiated and branches that are off.
#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>

#define SYNC(stream) \
  hipStreamSynchronize(stream) /* cudaStreamSynchronize */
#define RESET() cudaCtxResetPersistingL2Cache()  // expect: HIP_UNSUPPORTED

template <typename T>
hipError_t upload(T* to, const T* from, hipblasHandle_t handle) {
  hipblasSetStream(handle, hipStreamPerThread);
  return hipMemcpy(to, from, sizeof(T), hipMemcpyHostToDevice);
}

#if 0
don't lex this as a character: hipDeviceProp_t properties;
#elif defined(WITH_EVENTS)
struct hipDeviceProp_t properties;
const unsigned flags = mask & hipEventDisableTiming;
static hipEvent_t events[2];
#error cudaEventRecord is not a call here
#endif
const char* raw = R"(cudaFree(" ) )";
