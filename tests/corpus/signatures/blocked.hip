#include <hip/hip_fp16.h>
#include <hipblas/hipblas.h>
#include <hip/hip_runtime.h>
#include <miopen/miopen.h>
#include "astport_compat/libraries/blas_half_pointers.h"

void softmax(miopenHandle_t handle, miopenTensorDescriptor_t shape, const float* one, float* data) {
  miopenSetStream(handle, nullptr);
  miopenSoftmaxForward_V2(handle, MIOPEN_SOFTMAX_FAST, MIOPEN_SOFTMAX_MODE_CHANNEL,  // expect: SIGNATURE_DIFFERS
                      one, shape, data, one, shape, data);
}

void first_interface(float* x) {
  hipblasSscal(4, 2.0f, x, 1);  // expect: SIGNATURE_DIFFERS
}

void callback(hipFunction_t kernel, CUoccupancyB2DSize shared, int* size) {  // expect: HIP_UNSUPPORTED
  hipModuleOccupancyMaxPotentialBlockSize(size, size, kernel, shared, 0, 0);  // expect: SIGNATURE_DIFFERS
}

#define CALL(function, ...) function(__VA_ARGS__)

void hidden(hipblasHandle_t blas, const float* values, __half* halves) {
  CALL(hipblasSscal, blas, 1, values, nullptr, 1);
  CALL(ASTPORT_TAKING_HALVES(hipblasHgemm), blas, HIPBLAS_OP_N, HIPBLAS_OP_N, 1, 1, 1, halves, halves, 1, halves, 1, halves, halves, 1);  // expect: SIGNATURE_DIFFERS
}
