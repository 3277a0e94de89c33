#include <hip/hip_runtime.h>

using Allocate = decltype(static_cast<hipError_t (*)(hipDeviceptr_t *, size_t)>(&hipMalloc));
__typeof__(*static_cast<hipError_t (*)(hipDeviceptr_t *, size_t, unsigned int)>(hipMallocManaged))* allocate_managed;
hipError_t (*typed)(hipDeviceptr_t*, size_t) = hipMalloc;

void* entry_point(int which) {
  auto allocate = static_cast<hipError_t (*)(hipDeviceptr_t *, size_t, hipStream_t)>(hipMallocAsync);
  return which ? (void*)(static_cast<hipError_t (*)(hipDeviceptr_t *, size_t)>(&hipMalloc)) : reinterpret_cast<void*>(hipFree);
}
