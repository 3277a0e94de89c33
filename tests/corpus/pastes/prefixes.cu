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

int OWN(calls);

bool run(cublasHandle_t handle, float* data) {
  GPU(DeviceProp) properties;
  cudaStream_t stream;
  BLAS(S, scal)(handle, 1, data, data, 1);
  cublasOperation_t operation = OPERATION(T);
  GPU(Memcpy)(data, data, 4, COPY(HostToDevice));
  cuda_calls++;
  return CHECKED(StreamCreateWithFlags, &stream, GPU(StreamNonBlocking)) && CHECKED(FreeHost, data);
}
