// options: profile="caffe2"
#include <cuda_runtime.h>

#define HIP_ENFORCE(call) (void)(call)
#define CUDA_ENFORCE(call) if ((call) != cudaSuccess) return  // expect: NAME_COLLISION

struct Option {
  int cuda_gpu_id() const;  // expect: NAME_COLLISION
  int hip_gpu_id() const;
};

// This `hip_stream` is in a scope of its own, so it meets no other.
struct Unrelated {
  int hip_stream;
};

struct CUDAContext {
  cudaStream_t cuda_stream() const;

  void wait() const {
    cudaStream_t hip_stream = cuda_stream();  // expect: NAME_COLLISION
    CUDA_ENFORCE(cudaStreamSynchronize(hip_stream));
  }
};

void wait(const CUDAContext& context) {
  cudaStream_t hip_stream = context.cuda_stream();
  cudaStreamSynchronize(hip_stream);
}

#define CONTEXT(device) device##Context
CONTEXT(CUDA)* current;  // expect: PASTED_NAME
