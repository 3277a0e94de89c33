// CUDA's fp4 and fp6 formats, in software. ROCm 6.4 has none. Those of ROCm 7.2 take no notice of the rounding
// mode and lack most casts, and their two headers cannot be included together.
#ifndef ASTPORT_FP4_AND_FP6_H
#define ASTPORT_FP4_AND_FP6_H

#include "fp8.h"

namespace astport {

using nv_fp4_storage_t = unsigned char;
using nv_fp4x2_storage_t = unsigned char;
using nv_fp4x4_storage_t = unsigned short;
using nv_fp6_storage_t = unsigned char;
using nv_fp6x2_storage_t = unsigned short;
using nv_fp6x4_storage_t = unsigned int;
enum nv_fp4_interpretation_t { NV_E2M1 };
enum nv_fp6_interpretation_t { NV_E2M3, NV_E3M2 };
// The conversions take only the first two, as CUDA's do.
enum round_mode { round_nearest, round_zero, round_up, round_down };

namespace minifloats {
ASTPORT_FUNCTION encoding encoding_of(nv_fp4_interpretation_t) { return e2m1; }
ASTPORT_FUNCTION encoding encoding_of(nv_fp6_interpretation_t format) { return format == NV_E2M3 ? e2m3 : e3m2; }
}  // namespace minifloats

ASTPORT_MINIFLOAT_FUNCTIONS(fp4, nv_fp4_interpretation_t, round_mode, minifloats::encoding_of(first),
                            second == round_nearest ? rn : rz)
ASTPORT_MINIFLOAT_FUNCTIONS(fp6, nv_fp6_interpretation_t, round_mode, minifloats::encoding_of(first),
                            second == round_nearest ? rn : rz)
ASTPORT_MINIFLOAT_TYPES(fp4, e2m1)
ASTPORT_MINIFLOAT_TYPES(fp6, e2m3)
ASTPORT_MINIFLOAT_TYPES(fp6, e3m2)

}  // namespace astport

#endif  // ASTPORT_FP4_AND_FP6_H
