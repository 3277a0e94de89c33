// options: rocm="6.4"
// What only ROCm 6.4 gets wrong.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

constexpr __half one = __half_raw{0x3c00};  // expect: SIGNATURE_DIFFERS
constexpr __half zero{};

__global__ void store(const double* in, __nv_bfloat16* out) {
  out[0] = in[0];
  out[1] = 0.1;
  out[2] = __hmul_rn(__double2bfloat16(in[1]), tgammaf(in[2]));
}
