#ifndef CAFFE2_CORE_COMMON_GPU_H_
#define CAFFE2_CORE_COMMON_GPU_H_

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cudnn.h>
#include <curand.h>

#include "common.h"

#define CUDA_ENFORCE(call)                                          \
  do {                                                              \
    cudaError_t error = call;                                       \
    CAFFE_ENFORCE(error == cudaSuccess, cudaGetErrorString(error)); \
  } while (0)
#define CUBLAS_ENFORCE(call) CAFFE_ENFORCE((call) == CUBLAS_STATUS_SUCCESS, "cuBLAS failed")
#define CUDNN_ENFORCE(call) CAFFE_ENFORCE((call) == CUDNN_STATUS_SUCCESS, "cuDNN failed")
#define CURAND_ENFORCE(call) CAFFE_ENFORCE((call) == CURAND_STATUS_SUCCESS, "cuRAND failed")

#define CUDA_1D_KERNEL_LOOP(i, n) \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x * gridDim.x)

constexpr int CAFFE_CUDA_NUM_THREADS = 128;

#endif  // CAFFE2_CORE_COMMON_GPU_H_
