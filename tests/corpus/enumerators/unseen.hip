#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>
#include <miopen/miopen.h>

void elsewhere(int operation);

// MIOpen's numbers overlap cuDNN's, so a number does not show whose it is.
miopenDataType_t parse(int number) { return (miopenDataType_t)number; }  // expect: ENUM_NUMBER
miopenDataType_t second() { return (miopenDataType_t)miopenDouble; }

void hand_on(hipblasOperation_t op) { elsewhere(op); }  // expect: ENUM_NUMBER

int step() {
  int mode = HIPBLAS_FILL_MODE_LOWER;
  return ++mode;  // expect: ENUM_NUMBER
}

int statuses(hipblasHandle_t blas, hipblasStatus_t status) {
  if (status || hipblasDestroy(blas) != 0) return status;
  return status == HIPBLAS_STATUS_EXECUTION_FAILED;
}
