// The compute capability that the device code was ported for, for the host to read. Valid in C too.
// HIP reports the parts of the gfx name instead: 9.4 for gfx942.
#ifndef ASTPORT_CAPABILITY_H
#define ASTPORT_CAPABILITY_H

#include <hip/hip_runtime_api.h>

#include "../runtime/cuda_target.h"
#include "../runtime/device_attributes.h"

#ifdef __cplusplus
// Like the field that it stands for, the number can be bound to a reference, as std::tie does.
extern "C++" {
namespace astport {
template <int Value>
struct stored {
  static constexpr int value = Value;
};
#if __cplusplus < 201703L
template <int Value>
constexpr int stored<Value>::value;
#endif
}  // namespace astport
}
#define ASTPORT_STORED(number) (::astport::stored<(number)>::value)
#else
#define ASTPORT_STORED(number) (number)
#endif

// Each takes the field that HIP filled. Properties that were only cleared still read as no device's.
#define ASTPORT_CUDA_MAJOR(...) ((__VA_ARGS__) ? ASTPORT_STORED(ASTPORT_CUDA_SM / 100) : ASTPORT_STORED(0))
#define ASTPORT_CUDA_MINOR(...) ((void)(__VA_ARGS__), ASTPORT_STORED(ASTPORT_CUDA_SM / 10 % 10))
#define ASTPORT_CUDA_CAPABILITY(...) ((void)(__VA_ARGS__), ASTPORT_STORED(ASTPORT_CUDA_SM / 10))

// These are static because the units of one program may have been built for several architectures.
static inline hipError_t astport_device_get_attribute(int* value, hipDeviceAttribute_t attribute, int device) {
  const hipError_t status = astport_listed_attribute(value, attribute, device);
  if (status != hipSuccess) return status;
  if (attribute == hipDeviceAttributeComputeCapabilityMajor) *value = ASTPORT_CUDA_MAJOR(*value);
  if (attribute == hipDeviceAttributeComputeCapabilityMinor) *value = ASTPORT_CUDA_MINOR(*value);
  return status;
}

static inline hipError_t astport_device_compute_capability(int* major, int* minor, hipDevice_t device) {
  const hipError_t status = astport_device_get_attribute(major, hipDeviceAttributeComputeCapabilityMajor, device);
  if (status != hipSuccess) return status;
  return astport_device_get_attribute(minor, hipDeviceAttributeComputeCapabilityMinor, device);
}

static inline hipError_t astport_func_get_attribute(int* value, hipFunction_attribute attribute,
                                                    hipFunction_t function) {
  const hipError_t status = hipFuncGetAttribute(value, attribute, function);
  if (status != hipSuccess) return status;
  if (attribute == HIP_FUNC_ATTRIBUTE_PTX_VERSION || attribute == HIP_FUNC_ATTRIBUTE_BINARY_VERSION)
    *value = ASTPORT_CUDA_CAPABILITY(*value);
  return status;
}

#ifdef __cplusplus
extern "C++" {
namespace astport {
// CUB's PtxVersion and SmVersion, which count as __CUDA_ARCH__ does.
static inline __host__ __device__ hipError_t cuda_arch(int& version, int = 0) {
  version = ASTPORT_CUDA_SM;
  return hipSuccess;
}
}  // namespace astport
}
#endif

#endif  // ASTPORT_CAPABILITY_H
