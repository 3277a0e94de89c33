#include <cublas_v2.h>
#include <cudnn.h>

void elsewhere(int operation);

// MIOpen's numbers overlap cuDNN's, so a number does not show whose it is.
cudnnDataType_t parse(int number) { return (cudnnDataType_t)number; }  // expect: ENUM_NUMBER
cudnnDataType_t second() { return (cudnnDataType_t)1; }

void hand_on(cublasOperation_t op) { elsewhere(op); }  // expect: ENUM_NUMBER

int step() {
  int mode = CUBLAS_FILL_MODE_LOWER;
  return ++mode;  // expect: ENUM_NUMBER
}

int statuses(cublasHandle_t blas, cublasStatus_t status) {
  if (status || cublasDestroy(blas) != 0) return status;
  return status == 13;
}
