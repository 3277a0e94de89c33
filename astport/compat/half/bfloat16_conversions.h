// The conversions to and from bfloat16 that HIP lacks, or rounds twice.
#ifndef ASTPORT_BFLOAT16_CONVERT_H
#define ASTPORT_BFLOAT16_CONVERT_H

#include "../math/rounded_conversions.h"

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_version.h>
#endif

// In plain C++ HIP's header needs clang and ROCm 7, unless the unit shows otherwise by including it.
#if defined(__HIPCC__) || (defined(__clang__) && HIP_VERSION_MAJOR >= 7) || \
    defined(_HIP_INCLUDE_HIP_AMD_DETAIL_HIP_BF16_H_)
#include <hip/hip_bf16.h>

namespace astport {

ASTPORT_CONVERSIONS(__hip_bfloat16, bits::bf16, bfloat16)

ASTPORT_FUNCTION __hip_bfloat162 make_bfloat162(__hip_bfloat16 low, __hip_bfloat16 high) {
  return {low, high};
}
ASTPORT_FUNCTION __hip_bfloat162 floats2bfloat162_rn(float low, float high) {
  return {float2bfloat16_rn(low), float2bfloat16_rn(high)};
}
ASTPORT_FUNCTION __hip_bfloat162 float2bfloat162_rn(float x) { return floats2bfloat162_rn(x, x); }

}  // namespace astport

#endif
#endif  // ASTPORT_BFLOAT16_CONVERT_H
