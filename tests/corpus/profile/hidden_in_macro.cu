// options: profile="caffe2"
// The new name would be looked up where the macro is used.
cudaStream_t cuda_stream();
#define CURRENT cuda_stream()

void wait() {
  cudaStream_t hip_stream = CURRENT;  // expect: NAME_COLLISION
  cudaStreamSynchronize(hip_stream);
}
