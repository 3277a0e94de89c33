// options: profile="caffe2"
#include <hip/hip_runtime.h>
#include <miopen/miopen.h>

void describe(miopenHandle_t handle, miopenTensorDescriptor_t tensor, hipStream_t stream) {
  miopenSetStream(handle, stream);
  miopenSet4dTensorDescriptor(tensor, miopenTensorNCHW, miopenFloat, 1, 3, 8, 8);  // expect: SIGNATURE_DIFFERS
}
