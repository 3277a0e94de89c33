#ifndef CAFFE2_CORE_CONTEXT_GPU_H_
#define CAFFE2_CORE_CONTEXT_GPU_H_

#include "core/common.h"
#include "core/common_gpu.h"

namespace caffe2 {

class CUDAContext final {
 public:
  explicit CUDAContext(int gpu_id) : gpu_id_(gpu_id) {
    CUDA_ENFORCE(cudaSetDevice(gpu_id));
    CUDA_ENFORCE(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  }

  ~CUDAContext() {
    if (blas_) cublasDestroy(blas_);
    if (dnn_) cudnnDestroy(dnn_);
    if (curand_generator_) curandDestroyGenerator(curand_generator_);
  }

  int cuda_gpu_id() const { return gpu_id_; }
  cudaStream_t cuda_stream() const { return stream_; }

  cublasHandle_t cublas_handle() {
    if (!blas_) {
      CUBLAS_ENFORCE(cublasCreate(&blas_));
      CUBLAS_ENFORCE(cublasSetPointerMode(blas_, CUBLAS_POINTER_MODE_HOST));
      CUBLAS_ENFORCE(cublasSetStream(blas_, cuda_stream()));
    }
    return blas_;
  }

  cudnnHandle_t cudnn_handle() {
    if (!dnn_) {
      CUDNN_ENFORCE(cudnnCreate(&dnn_));
      CUDNN_ENFORCE(cudnnSetStream(dnn_, cuda_stream()));
    }
    return dnn_;
  }

  curandGenerator_t& curand_generator() {
    if (!curand_generator_) {
      CURAND_ENFORCE(curandCreateGenerator(&curand_generator_, CURAND_RNG_PSEUDO_DEFAULT));
      CURAND_ENFORCE(curandSetStream(curand_generator_, cuda_stream()));
    }
    return curand_generator_;
  }

 private:
  int gpu_id_;
  cudaStream_t stream_ = nullptr;
  cublasHandle_t blas_ = nullptr;
  cudnnHandle_t dnn_ = nullptr;
  curandGenerator_t curand_generator_ = nullptr;
};

struct PinnedCPUAllocator {
  static void* New(size_t bytes, bool is_portable) {
    void* data;
    if (is_portable) {
      CUDA_ENFORCE(cudaHostAlloc(&data, bytes, cudaHostAllocPortable));
    } else {
      CUDA_ENFORCE(cudaMallocHost(&data, bytes));
    }
    return data;
  }
  static void Delete(void* data) { CUDA_ENFORCE(cudaFreeHost(data)); }
};

}  // namespace caffe2

#endif  // CAFFE2_CORE_CONTEXT_GPU_H_
