// The fp4 and fp6 types of ROCm 7. Their two headers define the same helpers, so one of them gets others.
#ifndef ASTPORT_NARROW_FLOATS_H
#define ASTPORT_NARROW_FLOATS_H

#if __has_include(<hip/hip_fp4.h>)
#include <hip/hip_fp4.h>

#define half_to_f16 fp6_half_to_f16
#define half2_to_f16x2 fp6_half2_to_f16x2
#define hipbf16_to_bf16 fp6_hipbf16_to_bf16
#define hipbf162_to_bf16x2 fp6_hipbf162_to_bf16x2
#include <hip/hip_fp6.h>
#undef half_to_f16
#undef half2_to_f16x2
#undef hipbf16_to_bf16
#undef hipbf162_to_bf16x2
#endif

#endif  // ASTPORT_NARROW_FLOATS_H
