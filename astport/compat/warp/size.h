// The width of a warp, for host and device code.
//
// A warp is a group of 32 lanes, as in CUDA: a 64-lane wavefront holds two. Define ASTPORT_NATIVE_WARP
// before any compat header to make it the whole wavefront instead.
#ifndef ASTPORT_WARP_SIZE_H
#define ASTPORT_WARP_SIZE_H

#include "../threads/capability.h"

// Each width has its own inline namespace, so that units of both kinds link into one program.
#ifdef ASTPORT_NATIVE_WARP
#define ASTPORT_WARP_NAMESPACE native_warp
#else
#define ASTPORT_WARP_NAMESPACE warp32
#endif

namespace astport {

// This holds in device code only: the host has to ask each device.
#if !defined(__HIP_DEVICE_COMPILE__) || defined(__GFX8__) || defined(__GFX9__)
constexpr int wavefront_size = 64;
#else
constexpr int wavefront_size = 32;
#endif

inline namespace ASTPORT_WARP_NAMESPACE {

// warp_width gives the width of a warp on a device whose properties report this wavefront size.
#ifdef ASTPORT_NATIVE_WARP
constexpr int warp_size = wavefront_size;
constexpr int warp_width(int reported) { return reported; }
#else
constexpr int warp_size = 32;
constexpr int warp_width(int) { return warp_size; }
#endif

// hipDeviceGetAttribute, with CUDA's compute capability, and a warp's width in place of the wavefront's.
static inline hipError_t device_get_attribute(int* value, hipDeviceAttribute_t attribute, int device) {
  const hipError_t status = astport_device_get_attribute(value, attribute, device);
  if (status == hipSuccess && attribute == hipDeviceAttributeWarpSize) *value = warp_width(*value);
  return status;
}

}  // namespace ASTPORT_WARP_NAMESPACE
}  // namespace astport

#endif  // ASTPORT_WARP_SIZE_H
