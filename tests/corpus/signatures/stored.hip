#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <hipblas/hipblas.h>
#include "astport_compat/libraries/blas_half_pointers.h"

#define CALL(function, ...) function(__VA_ARGS__)

template <typename T> struct Blas;
template <> struct Blas<float> { static constexpr auto gemm = hipblasSgemm; };
template <> struct Blas<__half> { static constexpr auto gemm = &ASTPORT_TAKING_HALVES(hipblasHgemm); };

template <typename T>
void square(hipblasHandle_t handle, T* a) {
  Blas<T>::gemm(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, 1, 1, 1, a, a, 1, a, 1, a, a, 1);
}

void both(hipblasHandle_t handle, float* wide, __half* a, __half** all) {
  square(handle, wide);
  square(handle, a);
  CALL(ASTPORT_TAKING_HALVES(hipblasHgemmBatched), handle, HIPBLAS_OP_N, HIPBLAS_OP_N, 1, 1, 1, a, all, 1, all, 1, a, all, 1, 1);
}
