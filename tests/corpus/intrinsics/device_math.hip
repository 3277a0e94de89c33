// Only calls that may run on the device, or take a bfloat16, need the mended functions.
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <hip/hip_bf16.h>
#include "astport_compat/half/bfloat16_fma.h"
#include "astport_compat/math/host_and_float_overloads.h"
#include "astport_compat/math/rounded_conversions.h"
#include "astport_compat/math/special_functions.h"
#include <cmath>

template <class Real>
__device__ Real sideband(int order, Real index) { return jn(order, index); }

__global__ void run(float* out, __hip_bfloat162* pairs) {
  out[0] = sideband(20, out[1]) + std::expm1(out[2]) + astport::float2int_rn(out[3]);
  pairs[0] = __hfma2(pairs[1], pairs[2], pairs[3]);
}
