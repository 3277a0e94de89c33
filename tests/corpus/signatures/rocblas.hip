// options: libs="roc"
#include <hip/hip_runtime.h>
#include <hip/hip_complex.h>
#include <rocblas/rocblas.h>

rocblas_status scale(int n, hipComplex* x, float* y, const float* factor) {
  rocblas_handle handle;
  rocblas_create_handle(&handle);
  rocblas_sscal(handle, n, factor, y, 1);
  return rocblas_cscal(handle, n, reinterpret_cast<const rocblas_float_complex*>(x), reinterpret_cast<rocblas_float_complex*>(x + 1), 1);
}
