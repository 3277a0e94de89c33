// cublasGemmEx takes a data type in place of its compute type; hipblasGemmEx does not.
#ifndef ASTPORT_COMPUTE_TYPE_H
#define ASTPORT_COMPUTE_TYPE_H

#include <hipblas/hipblas.h>

namespace astport {

inline hipblasComputeType_t compute_type(hipblasComputeType_t type) { return type; }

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
