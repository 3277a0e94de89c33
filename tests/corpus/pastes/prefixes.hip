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

int OWN(calls);

bool run(hipblasHandle_t handle, float* data) {
  GPU(DeviceProp_t) properties;
  hipStream_t stream;
  BLAS(S, scal)(handle, 1, data, data, 1);
  hipblasOperation_t operation = OPERATION(T);
  GPU(Memcpy)(data, data, 4, COPY(HostToDevice));
  cuda_calls++;
  return CHECKED(StreamCreateWithFlags, &stream, GPU(StreamNonBlocking)) && CHECKED(HostFree, data);
}
