#include <cublas_v2.h>
#include <cuda_runtime.h>

#define GPU(name) cuda##name
#define CHECKED(name, ...) (GPU(name)(__VA_ARGS__) == GPU(Success))
#define BLAS(type, routine) cublas##type##routine
#define OPERATION(letter) CUBLAS_OP_##letter
#define COPY(direction) cudaMemcpy##direction
#define UNUSED_EVENT(verb) cudaEvent##verb
#define OWN(name) cuda_##name
#define JOIN(a, b) a##b
#define FORWARD(a, b) JOIN(a, b)
#define VENDOR cuda
#define API(name) FORWARD(VENDOR, name)
#define RUNTIME(name) JOIN(cuda, name)
#define WRAP(function) template <class... A> auto checked_##function(A... a) { return function(a...); }

#define NAMED(status) case cudaError##status: return #status;

const char* name_of(cudaError_t status) {
  switch (status) {
    NAMED(InvalidValue) NAMED(MemoryAllocation)
    default: return "";
  }
}

WRAP(cudaMemset)
int OWN(calls);

bool run(cublasHandle_t handle, float* data) {
  GPU(DeviceProp) properties;
  cudaStream_t stream;
  BLAS(S, scal)(handle, 1, data, data, 1);
  cublasOperation_t operation = OPERATION(T);
  GPU(Memcpy)(data, data, 4, COPY(HostToDevice));
  API(DeviceSynchronize)();
  RUNTIME(MallocHost)(&data, 4);
  checked_cudaMemset(data, 0, 4);
  cuda_calls++;
  return CHECKED(StreamCreateWithFlags, &stream, GPU(StreamNonBlocking)) && CHECKED(FreeHost, data);
}
