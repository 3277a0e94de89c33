// cublasGemmEx takes a data type in place of its compute type, and compute types that allow less
// precision. hipblasGemmEx takes neither.
#ifndef ASTPORT_COMPUTE_TYPE_H
#define ASTPORT_COMPUTE_TYPE_H

#include <hipblas/hipblas.h>

static inline hipblasComputeType_t astport_plain_compute_type(hipblasComputeType_t type) {
  const int is_fast = type == HIPBLAS_COMPUTE_32F_FAST_16F || type == HIPBLAS_COMPUTE_32F_FAST_16BF ||
                      type == HIPBLAS_COMPUTE_32F_FAST_TF32;
  return is_fast ? HIPBLAS_COMPUTE_32F : type;
}

#ifdef __cplusplus
namespace astport {

inline hipblasComputeType_t compute_type(hipblasComputeType_t type) { return astport_plain_compute_type(type); }

inline hipblasComputeType_t compute_type(hipDataType type) {
  switch (type) {
    case HIP_R_16F:
      return HIPBLAS_COMPUTE_16F;
    case HIP_R_64F:
    case HIP_C_64F:
      return HIPBLAS_COMPUTE_64F;
    case HIP_R_32I:
      return HIPBLAS_COMPUTE_32I;
    default:
      return HIPBLAS_COMPUTE_32F;
  }
}

}  // namespace astport
#endif

#endif
