#include <cublas_v2.h>

#define CALL(function, ...) function(__VA_ARGS__)

template <typename T> struct Blas;
template <> struct Blas<float> { static constexpr auto gemm = cublasSgemm; };
template <> struct Blas<__half> { static constexpr auto gemm = &cublasHgemm; };

template <typename T>
void square(cublasHandle_t handle, T* a) {
  Blas<T>::gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, a, a, 1, a, 1, a, a, 1);
}

void both(cublasHandle_t handle, float* wide, __half* a, __half** all) {
  square(handle, wide);
  square(handle, a);
  CALL(cublasHgemmBatched, handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, a, all, 1, all, 1, a, all, 1, 1);
}
