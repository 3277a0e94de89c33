// hipDeviceGetAttribute refuses some attributes that HIP declares. The device's properties hold them.
#ifndef ASTPORT_DEVICE_ATTRIBUTES_H
#define ASTPORT_DEVICE_ATTRIBUTES_H

#include <hip/hip_runtime_api.h>

// HIP has one attribute for all sides of a texture or a surface, so that gives the width.
static inline hipError_t astport_listed_attribute(int* value, hipDeviceAttribute_t attribute, int device) {
  hipDeviceProp_t all;
  const int* field;
  hipError_t status;
  switch (attribute) {
    case hipDeviceAttributeTccDriver: field = &all.tccDriver; break;
    case hipDeviceAttributeSingleToDoublePrecisionPerfRatio: field = &all.singleToDoublePrecisionPerfRatio; break;
    case hipDeviceAttributeMaxSurface1DLayered: field = all.maxSurface1DLayered; break;
    case hipDeviceAttributeMaxSurface2D: field = all.maxSurface2D; break;
    case hipDeviceAttributeMaxSurface2DLayered: field = all.maxSurface2DLayered; break;
    case hipDeviceAttributeMaxSurface3D: field = all.maxSurface3D; break;
    case hipDeviceAttributeMaxSurfaceCubemap: field = &all.maxSurfaceCubemap; break;
    case hipDeviceAttributeMaxSurfaceCubemapLayered: field = all.maxSurfaceCubemapLayered; break;
    case hipDeviceAttributeMaxTexture1DLayered: field = all.maxTexture1DLayered; break;
    case hipDeviceAttributeMaxTexture2DGather: field = all.maxTexture2DGather; break;
    case hipDeviceAttributeMaxTexture2DLayered: field = all.maxTexture2DLayered; break;
    case hipDeviceAttributeMaxTexture2DLinear: field = all.maxTexture2DLinear; break;
    case hipDeviceAttributeMaxTexture2DMipmap: field = all.maxTexture2DMipmap; break;
    case hipDeviceAttributeMaxTexture3DAlt: field = all.maxTexture3DAlt; break;
    case hipDeviceAttributeMaxTextureCubemapLayered: field = all.maxTextureCubemapLayered; break;
    default: return hipDeviceGetAttribute(value, attribute, device);
  }
  if (!value) return hipErrorInvalidValue;
  status = hipGetDeviceProperties(&all, device);
  if (status == hipSuccess) *value = *field;
  return status;
}

#endif  // ASTPORT_DEVICE_ATTRIBUTES_H
