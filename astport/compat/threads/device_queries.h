// Device queries that answer with the port's compute capability and a warp of 32 lanes. Valid in C too.
// The portable layout maps CUDA's queries to these, so that the code which reads the answers needs no edit.
#ifndef ASTPORT_DEVICE_QUERIES_H
#define ASTPORT_DEVICE_QUERIES_H

#include "capability.h"

static inline hipError_t astport_query_properties(hipDeviceProp_t* properties, int device) {
  const hipError_t status = hipGetDeviceProperties(properties, device);
  if (status != hipSuccess) return status;
  properties->major = ASTPORT_CUDA_MAJOR(properties->major);
  properties->minor = ASTPORT_CUDA_MINOR(properties->minor);
  properties->warpSize = 32;
  return status;
}

static inline hipError_t astport_query_attribute(int* value, hipDeviceAttribute_t attribute, int device) {
  const hipError_t status = astport_device_get_attribute(value, attribute, device);
  if (status == hipSuccess && attribute == hipDeviceAttributeWarpSize) *value = 32;
  return status;
}

#endif
