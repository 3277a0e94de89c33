// options: profile="caffe2"
// The new name would be looked up where the macro is used.
#include <hip/hip_runtime.h>
hipStream_t hip_stream();
#define CURRENT cuda_stream()

void wait() {
  hipStream_t hip_stream = CURRENT;  // expect: NAME_COLLISION
  hipStreamSynchronize(hip_stream);
}
