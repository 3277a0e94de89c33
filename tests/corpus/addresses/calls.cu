#include <cuda.h>
#include <cufft.h>

CUresult copy(CUdeviceptr to, CUdeviceptr from, size_t offset) {
  CUDA_MEMCPY2D rows = {};
  rows.srcDevice = from;
  rows.dstDevice = to + offset;
  cuMemcpy2D(&rows);
  cuMemsetD8(to, 0, offset);
  return cuMemcpyDtoD(to + offset, from, 4);
}

bool is_planned() {
  static cufftHandle plan = -1;
  return plan != -1;
}
