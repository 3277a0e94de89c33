// Arithmetic on an address where no types come from the parse.
#include <hip/hip_runtime.h>
#include "astport_compat/runtime/pointer_arithmetic.h"

typedef hipError_t Allocate(hipDeviceptr_t* address, size_t bytes);

#ifdef OTHER_BUILD
void release(hipDeviceptr_t base, size_t n) {
  hipDeviceptr_t end = reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(base) + n);
  astport::in_place(base) += 4;
  hipFree(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(end) - n));
}
#endif
