// Only calls that may run on the device, or take a bfloat16, need the mended functions.
#include <cuda_bf16.h>
#include <cmath>

template <class Real>
__device__ Real sideband(int order, Real index) { return jn(order, index); }

__global__ void run(float* out, __nv_bfloat162* pairs) {
  out[0] = sideband(20, out[1]) + std::expm1(out[2]) + __float2int_rn(out[3]);
  pairs[0] = __hfma2(pairs[1], pairs[2], pairs[3]);
}
