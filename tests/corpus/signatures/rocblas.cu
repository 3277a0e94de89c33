// options: libs="roc"
#include <cublas_v2.h>

cublasStatus_t scale(int n, cuComplex* x, float* y, const float* factor) {
  cublasHandle_t handle;
  cublasCreate(&handle);
  cublasSscal(handle, n, factor, y, 1);
  return cublasCscal(handle, n, x, x + 1, 1);
}
