#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <hipblas/hipblas.h>
#include "astport_compat/libraries/blas_compute_type.h"
#include "astport_compat/libraries/blas_overloads.h"
#include "astport_compat/libraries/versions.h"

void multiply(hipblasHandle_t handle, int n, const half* a, half* c, const half** batch, half** results,
              hipDataType type, hipblasComputeType_t compute) {
  const hipblasOperation_t N = HIPBLAS_OP_N;
  const half one = 1.0f;
  hipblasHgemm(handle, N, N, n, n, n, reinterpret_cast<const hipblasHalf*>(&one), reinterpret_cast<const hipblasHalf*>(a), n, reinterpret_cast<const hipblasHalf*>(a), n, reinterpret_cast<const hipblasHalf*>(&one), reinterpret_cast<hipblasHalf*>(c), n);
  hipblasHgemmBatched(handle, N, N, n, n, n, reinterpret_cast<const hipblasHalf*>(&one), reinterpret_cast<const hipblasHalf* const*>(batch), n, reinterpret_cast<const hipblasHalf* const*>(batch), n, reinterpret_cast<const hipblasHalf*>(&one), reinterpret_cast<hipblasHalf* const*>(results), n, 2);
  hipblasGemmEx(handle, N, N, n, n, n, &one, a, type, n, a, type, n, &one, c, type, n, astport_plain_compute_type(compute), HIPBLAS_GEMM_DEFAULT);
  hipblasGemmEx(handle, N, N, n, n, n, &one, a, type, n, a, type, n, &one, c, type, n, astport::compute_type(type), HIPBLAS_GEMM_DEFAULT);
  hipblasGemmEx(handle, N, N, n, n, n, &one, a, type, n, a, type, n, &one, c, type, n, HIPBLAS_COMPUTE_16F,
               HIPBLAS_GEMM_DEFAULT);
}

#if ASTPORT_CUBLAS_VERSION >= 11000
void scale(hipblasHandle_t handle, int n, hipComplex* x, const void* const* a, void* const* c) {
  const hipComplex two = make_hipComplex(2, 0);
  hipblasCscal(handle, n, &two, x, 1);
  hipblasGemmBatchedEx(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, n, n, n, &two, const_cast<const void**>(a), HIP_C_32F, n, const_cast<const void**>(a), HIP_C_32F, n, &two, const_cast<void**>(c),
                      HIP_C_32F, n, 2, HIPBLAS_COMPUTE_32F, HIPBLAS_GEMM_DEFAULT);
}
#endif

void chosen_by_a_directive(hipblasHandle_t handle, const float* one, float* m) {
  hipblasGemmEx(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, 1, 1, 1, one, m, HIP_R_32F, 1, m, HIP_R_32F, 1, one, m, HIP_R_32F, 1,
#ifdef WIDE
               HIP_R_64F,
#else
               HIP_R_32F,
#endif
               HIPBLAS_GEMM_DEFAULT);
}
