#include "core/context_gpu.h"

#ifndef CAFFE2_CORE_CONTEXT_GPU_H_
#error the context must come first
#endif

namespace caffe2 {

__global__ void Relu(size_t n, float* x, const CUDAContext* context) {
  CUDA_1D_KERNEL_LOOP(i, n) { x[i] = x[i] > 0 ? x[i] : 0; }
}

// Runs on a CUDAContext.
void RunRelu(CUDAContext& context, int n, float* x, void* opaque) {
  Relu<<<CAFFE_CUDA_NUM_THREADS, CAFFE_CUDA_NUM_THREADS, 0, context.cuda_stream()>>>(n, x, nullptr);
  const float half = 0.5f;
  CUBLAS_ENFORCE(cublasSscal(context.cublas_handle(), n, &half, x, 1));
}

}  // namespace caffe2
