// The macros by which clang told the wavefront's size, until ROCm 7.2. An #if would now read them as 0.
// As before, the host sees 64 whatever the GPU.
#ifndef ASTPORT_WAVEFRONT_MACROS_H
#define ASTPORT_WAVEFRONT_MACROS_H

#if defined(__HIPCC__) && !defined(__AMDGCN_WAVEFRONT_SIZE__)
#if !defined(__HIP_DEVICE_COMPILE__) || defined(__GFX8__) || defined(__GFX9__)
#define __AMDGCN_WAVEFRONT_SIZE__ 64
#else
#define __AMDGCN_WAVEFRONT_SIZE__ 32
#endif
#endif

#if defined(__HIPCC__) && !defined(__AMDGCN_WAVEFRONT_SIZE)
#define __AMDGCN_WAVEFRONT_SIZE __AMDGCN_WAVEFRONT_SIZE__
#endif

#endif  // ASTPORT_WAVEFRONT_MACROS_H
