// CUDA's fp8 formats, E4M3 and E5M2, in software. gfx942 converts only the FNUZ formats, whose bias,
// range and NaN differ, and HIP's types for CUDA's formats do not compile for it.
#ifndef ASTPORT_FP8_H
#define ASTPORT_FP8_H

#include "minifloats.h"

namespace astport {

using nv_fp8_storage_t = unsigned char;
using nv_fp8x2_storage_t = unsigned short;
using nv_fp8x4_storage_t = unsigned int;
enum nv_saturation_t { NV_NOSAT, NV_SATFINITE };
enum nv_fp8_interpretation_t { NV_E4M3, NV_E5M2 };

namespace minifloats {
ASTPORT_FUNCTION encoding encoding_of(nv_fp8_interpretation_t format) { return format == NV_E4M3 ? e4m3 : e5m2; }
}  // namespace minifloats

ASTPORT_MINIFLOAT_FUNCTIONS(fp8, nv_saturation_t, nv_fp8_interpretation_t, minifloats::encoding_of(second), rn,
                            first == NV_SATFINITE)
ASTPORT_MINIFLOAT_TYPES(fp8, e4m3)
ASTPORT_MINIFLOAT_TYPES(fp8, e5m2)

}  // namespace astport

#endif  // ASTPORT_FP8_H
