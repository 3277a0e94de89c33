// Arithmetic on an address where no types come from the parse.
#include <cuda.h>

typedef CUresult Allocate(CUdeviceptr* address, size_t bytes);

#ifdef OTHER_BUILD
void release(CUdeviceptr base, size_t n) {
  CUdeviceptr end = base + n;
  base += 4;
  cuMemFree(end - n);
}
#endif
