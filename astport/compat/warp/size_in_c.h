// The width of a warp for host code that may be compiled as C. See warp/size.h for C++.
#ifndef ASTPORT_WARP_SIZE_IN_C_H
#define ASTPORT_WARP_SIZE_IN_C_H

#include "../threads/capability.h"

#ifdef ASTPORT_NATIVE_WARP
#define ASTPORT_WARP_WIDTH(reported) (reported)
#else
#define ASTPORT_WARP_WIDTH(reported) ((void)(reported), 32)
#endif

static inline hipError_t astport_warp_get_attribute(int* value, hipDeviceAttribute_t attribute, int device) {
  const hipError_t status = astport_device_get_attribute(value, attribute, device);
  if (status == hipSuccess && attribute == hipDeviceAttributeWarpSize) *value = ASTPORT_WARP_WIDTH(*value);
  return status;
}

#endif  // ASTPORT_WARP_SIZE_IN_C_H
