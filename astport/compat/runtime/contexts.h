// The driver's contexts. A HIP context is a device, but creating or popping one does not change the
// current device, and several calls fail or do nothing.
#ifndef ASTPORT_CONTEXTS_H
#define ASTPORT_CONTEXTS_H

#include <hip/hip_runtime_api.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static inline hipError_t astport_ctx_create(hipCtx_t* context, unsigned flags, hipDevice_t device) {
  const hipError_t status = hipCtxCreate(context, flags, device);
  return status == hipSuccess ? hipSetDevice(device) : status;
}

// Pushing makes a context's device current, so the one below is popped and pushed again.
static inline hipError_t astport_ctx_pop_current(hipCtx_t* context) {
  hipCtx_t below;
  const hipError_t earlier = hipPeekAtLastError(), status = hipCtxPopCurrent(context);
  if (status != hipSuccess) return status;
  if (hipCtxPopCurrent(&below) == hipSuccess) return hipCtxPushCurrent(below);
  if (earlier == hipSuccess) (void)hipGetLastError();  // an empty stack is no error of the program's
  return hipSuccess;
}

static inline hipError_t astport_ctx_device(hipCtx_t context, hipDevice_t* device) {
  int current;
  hipError_t status = hipGetDevice(&current);
  if (status != hipSuccess || (status = hipCtxPushCurrent(context)) != hipSuccess) return status;
  (void)hipCtxGetDevice(device);
  (void)hipCtxPopCurrent(&context);
  return hipSetDevice(current);
}

static inline hipError_t astport_ctx_enable_peer_access(hipCtx_t peer, unsigned flags) {
  hipDevice_t device;
  const hipError_t status = astport_ctx_device(peer, &device);
  return status == hipSuccess ? hipDeviceEnablePeerAccess(device, flags) : status;
}
static inline hipError_t astport_ctx_disable_peer_access(hipCtx_t peer) {
  hipDevice_t device;
  const hipError_t status = astport_ctx_device(peer, &device);
  return status == hipSuccess ? hipDeviceDisablePeerAccess(device) : status;
}

static inline hipError_t astport_primary_ctx_set_flags(hipDevice_t device, unsigned flags) {
  int current;
  hipError_t status = hipGetDevice(&current);
  if (status != hipSuccess || (status = hipSetDevice(device)) != hipSuccess) return status;
  status = hipSetDeviceFlags(flags);
  (void)hipSetDevice(current);
  return status;
}

// Each context that CUDA has made since 3.2 reports that version.
static inline hipError_t astport_ctx_get_api_version(hipCtx_t context, unsigned* version) {
  (void)context;
  if (!version) return hipErrorInvalidValue;
  *version = 3020;
  return hipSuccess;
}

// The runtime's call also takes a module's function, and the attributes that can be set have its numbers.
static inline hipError_t astport_func_set_attribute(hipFunction_t kernel, hipFunction_attribute attribute,
                                                    int value) {
  return hipFuncSetAttribute((const void*)kernel, (hipFuncAttribute)attribute, value);
}

#pragma GCC diagnostic pop

#endif  // ASTPORT_CONTEXTS_H
