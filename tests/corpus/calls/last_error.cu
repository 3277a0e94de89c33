// options: rocm="6.4"
#include <cuda_runtime.h>

__global__ void step() {}

cudaError_t run() {
  step<<<1, 256>>>();
  cudaDeviceSynchronize();
  return cudaGetLastError();
}
