// cuBLAS's overloads that take a data type as the compute type, for calls whose arguments a macro or a
// directive hides. Elsewhere the port converts that argument.
#ifndef ASTPORT_BLAS_OVERLOADS_H
#define ASTPORT_BLAS_OVERLOADS_H

#include "blas_compute_type.h"
#include "hipblas_v2.h"

#ifdef __cplusplus
inline hipblasStatus_t hipblasGemmEx(hipblasHandle_t handle, hipblasOperation_t op_a, hipblasOperation_t op_b,
                                     int m, int n, int k, const void* alpha, const void* a, hipDataType a_type,
                                     int lda, const void* b, hipDataType b_type, int ldb, const void* beta,
                                     void* c, hipDataType c_type, int ldc, hipDataType compute,
                                     hipblasGemmAlgo_t algorithm) {
  return hipblasGemmEx(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
                       astport::compute_type(compute), algorithm);
}

inline hipblasStatus_t hipblasGemmStridedBatchedEx(
    hipblasHandle_t handle, hipblasOperation_t op_a, hipblasOperation_t op_b, int m, int n, int k,
    const void* alpha, const void* a, hipDataType a_type, int lda, hipblasStride a_stride, const void* b,
    hipDataType b_type, int ldb, hipblasStride b_stride, const void* beta, void* c, hipDataType c_type, int ldc,
    hipblasStride c_stride, int count, hipDataType compute, hipblasGemmAlgo_t algorithm) {
  return hipblasGemmStridedBatchedEx(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, a_stride, b, b_type, ldb,
                                     b_stride, beta, c, c_type, ldc, c_stride, count,
                                     astport::compute_type(compute), algorithm);
}
#endif  // __cplusplus

#endif  // ASTPORT_BLAS_OVERLOADS_H
