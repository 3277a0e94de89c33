#include <cublas_v2.h>

void multiply(cublasHandle_t handle, int n, const half* a, half* c, const half** batch, half** results,
              cudaDataType type, cublasComputeType_t compute) {
  const cublasOperation_t N = CUBLAS_OP_N;
  const half one = 1.0f;
  cublasHgemm(handle, N, N, n, n, n, &one, a, n, a, n, &one, c, n);
  cublasHgemmBatched(handle, N, N, n, n, n, &one, batch, n, batch, n, &one, results, n, 2);
  cublasGemmEx(handle, N, N, n, n, n, &one, a, type, n, a, type, n, &one, c, type, n, compute, CUBLAS_GEMM_DEFAULT);
  cublasGemmEx(handle, N, N, n, n, n, &one, a, type, n, a, type, n, &one, c, type, n, type, CUBLAS_GEMM_DEFAULT);
  cublasGemmEx(handle, N, N, n, n, n, &one, a, type, n, a, type, n, &one, c, type, n, CUDA_R_16F,
               CUBLAS_GEMM_DEFAULT_TENSOR_OP);
}

#if CUBLAS_VERSION >= 11000
void scale(cublasHandle_t handle, int n, cuComplex* x, const void* const* a, void* const* c) {
  const cuComplex two = make_cuComplex(2, 0);
  cublasCscal(handle, n, &two, x, 1);
  cublasGemmBatchedEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &two, a, CUDA_C_32F, n, a, CUDA_C_32F, n, &two, c,
                      CUDA_C_32F, n, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}
#endif

void chosen_by_a_directive(cublasHandle_t handle, const float* one, float* m) {
  cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, one, m, CUDA_R_32F, 1, m, CUDA_R_32F, 1, one, m, CUDA_R_32F, 1,
#ifdef WIDE
               CUDA_R_64F,
#else
               CUDA_R_32F,
#endif
               CUBLAS_GEMM_DEFAULT);
}
