#include <hipblas/hipblas.h>
#include <hip/hip_runtime.h>

#define GPU(name) hip##name
#define CHECKED(name, ...) (GPU(name)(__VA_ARGS__) == GPU(Success))
#define BLAS(type, routine) hipblas##type##routine
#define OPERATION(letter) HIPBLAS_OP_##letter
#define COPY(direction) hipMemcpy##direction
#define UNUSED_EVENT(verb) hipEvent##verb
#define OWN(name) cuda_##name
#define JOIN(a, b) a##b
#define FORWARD(a, b) JOIN(a, b)
#define VENDOR hip
#define API(name) FORWARD(VENDOR, name)
#define RUNTIME(name) JOIN(hip, name)
#define WRAP(function) template <class... A> auto checked_##function(A... a) { return function(a...); }

#define NAMED(status) case hipError##status: return #status;

const char* name_of(hipError_t status) {
  switch (status) {
#define hipErrorMemoryAllocation hipErrorOutOfMemory
    NAMED(InvalidValue) NAMED(MemoryAllocation)
    default: return "";
  }
}

WRAP(hipMemset)
int OWN(calls);

bool run(hipblasHandle_t handle, float* data) {
  GPU(DeviceProp_t) properties;
  hipStream_t stream;
  BLAS(S, scal)(handle, 1, data, data, 1);
  hipblasOperation_t operation = OPERATION(T);
  GPU(Memcpy)(data, data, 4, COPY(HostToDevice));
  API(DeviceSynchronize)();
  RUNTIME(HostMalloc)(&data, 4);
  checked_hipMemset(data, 0, 4);
  cuda_calls++;
  return CHECKED(StreamCreateWithFlags, &stream, GPU(StreamNonBlocking)) && CHECKED(HostFree, data);
}
