// Conversions to and from __half. HIP's own ignore the rounding mode in their names and do not saturate.
#ifndef ASTPORT_HALF_CONVERT_H
#define ASTPORT_HALF_CONVERT_H

#include "convert.h"

#if defined(__HIPCC__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_fp16.h>

namespace astport {

ASTPORT_CONVERSIONS(__half, bits::f16, half)

}  // namespace astport

#endif
#endif  // ASTPORT_HALF_CONVERT_H
