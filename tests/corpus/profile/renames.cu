// options: profile="caffe2"
#include <cuda_runtime.h>

#define CUDA_ENFORCE(call) if ((call) != cudaSuccess) return
constexpr int CAFFE_CUDA_NUM_THREADS = 128;

struct CUDAContext {
  cudaStream_t cuda_stream() const { return nullptr; }
  int cuda_gpu_id() const { return 0; }
};
struct Derived : CUDAContext {};

__global__ void kernel(const CUDAContext* context) {}

// A comment's CUDAContext stays, and so does a string's.
const char* name = "CUDAContext";

void run(Derived* context) {
  CUDA_ENFORCE(cudaSetDevice(context->cuda_gpu_id()));
  kernel<<<CAFFE_CUDA_NUM_THREADS, CAFFE_CUDA_NUM_THREADS, 0, context->cuda_stream()>>>(context);
#ifdef SWITCHED_OFF
  CUDAContext other;
#endif
}
