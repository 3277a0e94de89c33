// Forms in which a call or a type could be taken for something else, where there is no AST to tell.
#include <cuda.h>

#define SYNC cudaDeviceSynchronize();
#define AND_FREE(ok, p) ok && cudaFree(p)
__global__ void k(int);

#ifdef OTHER_BUILD
typedef CUresult(CUDAAPI* Query)(CUdevice);
CUresult last;

auto status() -> cudaError_t { return cudaSuccess; }

void run(void* p, bool ok, cudaError_t e, int n) {
  if (ok && cudaMalloc(&p, 4) == (ok ? cudaSuccess : e)) ok = false;
  SYNC cudaFree(p);
  SYNC cudaCtxResetPersistingL2Cache();  // expect: HIP_UNSUPPORTED
  cudaMemcpy(p, p, 4, cudaMemcpyKind::cudaMemcpyDefault);
  for (float4 v : {float4{1, 2, 3, 4}, float4{5, 6, 7, 8}}) n += v.x;
  if (n) [[likely]] k<<<1, 1>>>(n);
}
#endif
