// The comparison operators on half and on pairs for which HIP's give other results than CUDA's.
//
// HIP's `<=` and `>=` on half hold for a NaN. On pairs, CUDA's hold only if they do for both elements.
#ifndef ASTPORT_HALF_OPERATORS_H
#define ASTPORT_HALF_OPERATORS_H

#include "arithmetic.h"
#include "../language/preferred_overloads.h"

#ifdef __HIPCC__
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#define ASTPORT_COMPARE(Type, op, function) \
  __host__ __device__ inline bool ASTPORT_PREFERRED operator op(const Type& a, const Type& b) { \
    return astport::function(a, b); \
  }

// A project that switches CUDA's operators off may have its own.
#if !defined(__HIP_NO_HALF_OPERATORS__) && !defined(__CUDA_NO_HALF_OPERATORS__)
ASTPORT_COMPARE(__half, <=, hle)
ASTPORT_COMPARE(__half, >=, hge)
#endif
#if !defined(__HIP_NO_HALF_OPERATORS__) && !defined(__CUDA_NO_HALF2_OPERATORS__)
ASTPORT_COMPARE(__half2, <=, hble2)
ASTPORT_COMPARE(__half2, >=, hbge2)
ASTPORT_COMPARE(__half2, !=, hbneu2)
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
ASTPORT_COMPARE(__hip_bfloat162, <, hblt2)
ASTPORT_COMPARE(__hip_bfloat162, >, hbgt2)
ASTPORT_COMPARE(__hip_bfloat162, <=, hble2)
ASTPORT_COMPARE(__hip_bfloat162, >=, hbge2)
ASTPORT_COMPARE(__hip_bfloat162, !=, hbneu2)
#endif

#undef ASTPORT_COMPARE

#endif  // __HIPCC__
#endif  // ASTPORT_HALF_OPERATORS_H
