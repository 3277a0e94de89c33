#include <hip/hip_runtime.h>
#include <hipblaslt/hipblaslt.h>
#include <miopen/miopen.h>
#include <hipsolver/hipsolver.h>

void accumulate(miopenHandle_t dnn, miopenTensorDescriptor_t shape, float* dy, float* db) {
  const float one = 1;
  miopenConvolutionBackwardBias(dnn, &one, shape, dy, &one, shape, db);  // expect: NOT_IMPLEMENTED
}

void refactor(hipsolverRfHandle_t solver) { hipsolverRfBatchRefactor(solver); }  // expect: NOT_IMPLEMENTED

int bytes(hipDataType type) { return type == HIP_R_8F_E4M3 ? 1 : 4; }

void describe(hipblasLtMatrixLayout_t* layout) {
  hipblasLtMatrixLayoutCreate(layout, HIP_R_8F_E4M3, 16, 16, 16);  // expect: ARCH_UNSUPPORTED
}
