// Forms in which a call or a type could be taken for something else, where there is no AST to tell.
#include <hip/hip_runtime.h>
#include "astport_compat/runtime/calling_convention.h"

#define SYNC hipDeviceSynchronize();
#define AND_FREE(ok, p) ok && hipFree(p)
__global__ void k(int);

#ifdef OTHER_BUILD
typedef hipError_t(ASTPORT_CALL* Query)(hipDevice_t);
hipError_t last;

auto status() -> hipError_t { return hipSuccess; }

void run(void* p, bool ok, hipError_t e, int n) {
  if (ok && hipMalloc(&p, 4) == (ok ? hipSuccess : e)) ok = false;
  SYNC hipFree(p);
  SYNC cudaCtxResetPersistingL2Cache();  // expect: HIP_UNSUPPORTED
  hipMemcpy(p, p, 4, hipMemcpyKind::hipMemcpyDefault);
  for (float4 v : {float4{1, 2, 3, 4}, float4{5, 6, 7, 8}}) n += v.x;
  if (n) [[likely]] hipLaunchKernelGGL(k, dim3(1), dim3(1), 0, 0, n);
}
#endif
