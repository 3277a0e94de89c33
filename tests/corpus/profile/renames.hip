// options: profile="caffe2"
#include <hip/hip_runtime.h>

#define HIP_ENFORCE(call) if ((call) != hipSuccess) return
constexpr int CAFFE_HIP_NUM_THREADS = 128;

struct HIPContext {
  hipStream_t hip_stream() const { return nullptr; }
  int hip_gpu_id() const { return 0; }
};
struct Derived : HIPContext {};

__global__ void kernel(const HIPContext* context) {}

// A comment's CUDAContext stays, and so does a string's.
const char* name = "CUDAContext";

void run(Derived* context) {
  HIP_ENFORCE(hipSetDevice(context->hip_gpu_id()));
  hipLaunchKernelGGL(kernel, dim3(CAFFE_HIP_NUM_THREADS), dim3(CAFFE_HIP_NUM_THREADS), 0, context->hip_stream(), static_cast<const HIPContext*>(context));
#ifdef SWITCHED_OFF
  HIPContext other;
#endif
}
