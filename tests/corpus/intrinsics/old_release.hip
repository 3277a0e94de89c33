// options: rocm="6.4"
// What only ROCm 6.4 gets wrong.
#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include "astport_compat/half/arithmetic.h"
#include "astport_compat/half/bfloat16_conversions.h"
#include "astport_compat/half/conversions.h"
#include "astport_compat/math/special_functions.h"

constexpr __half one = __half_raw{astport::half_bits(0x3c00)};  // expect: SIGNATURE_DIFFERS
constexpr __half zero{};

__global__ void store(const double* in, __hip_bfloat16* out) {
  out[0] = astport::double2bfloat16(in[0]);
  out[1] = 0.1;
  out[2] = astport::hmul_rn(astport::double2bfloat16(in[1]), tgammaf(in[2]));
}
