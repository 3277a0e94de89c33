// options: profile="caffe2"
#include <hip/hip_runtime.h>

#define HIP_ENFORCE(call) (void)(call)
#define CUDA_ENFORCE(call) if ((call) != hipSuccess) return  // expect: NAME_COLLISION

struct Option {
  int cuda_gpu_id() const;  // expect: NAME_COLLISION
  int hip_gpu_id() const;
};

// This `hip_stream` is in a scope of its own, so it meets no other.
struct Unrelated {
  int hip_stream;
};

struct HIPContext {
  hipStream_t hip_stream() const;

  void wait() const {
    hipStream_t hip_stream = cuda_stream();  // expect: NAME_COLLISION
    CUDA_ENFORCE(hipStreamSynchronize(hip_stream));
  }
};

void wait(const HIPContext& context) {
  hipStream_t hip_stream = context.hip_stream();
  hipStreamSynchronize(hip_stream);
}

#define CONTEXT(device) device##Context
CONTEXT(CUDA)* current;  // expect: PASTED_NAME
