#include <cuda.h>

using Allocate = decltype(&cuMemAlloc);
decltype(cuMemAllocManaged)* allocate_managed;
CUresult (*typed)(CUdeviceptr*, size_t) = cuMemAlloc;

void* entry_point(int which) {
  auto allocate = cuMemAllocAsync;
  return which ? (void*)(&cuMemAlloc) : reinterpret_cast<void*>(cuMemFree);
}
