// __hfma and __hfma2 on bfloat16, which round once. HIP's round to float first.
//
// These win over HIP's in the global namespace, so calls stay as they are, and those on half stay HIP's.
#ifndef ASTPORT_BFLOAT16_FMA_H
#define ASTPORT_BFLOAT16_FMA_H

#include "../language/preferred_overloads.h"
#include "../math/rounded_arithmetic.h"

#ifdef __HIPCC__
#include <hip/hip_bf16.h>

ASTPORT_DEVICE_FUNCTION __hip_bfloat16 ASTPORT_PREFERRED __hfma(__hip_bfloat16 a, __hip_bfloat16 b,
                                                                __hip_bfloat16 c) {
  return __float2bfloat16(
      astport::rounded::fused_to_odd(__bfloat162float(a), __bfloat162float(b), __bfloat162float(c)));
}

ASTPORT_DEVICE_FUNCTION __hip_bfloat162 ASTPORT_PREFERRED __hfma2(__hip_bfloat162 a, __hip_bfloat162 b,
                                                                  __hip_bfloat162 c) {
  return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}

#endif  // __HIPCC__
#endif  // ASTPORT_BFLOAT16_FMA_H
