// Calls that only tune speed or steer a profiler. They succeed in CUDA, and ROCm refuses or lacks them.
#ifndef ASTPORT_HINTS_H
#define ASTPORT_HINTS_H

#include <hip/hip_runtime_api.h>

// Stands for a call that has nothing to do on AMD. Its arguments are still evaluated.
#ifdef __cplusplus
template <class Status, class... Arguments>
Status astport_succeed(Status success, const Arguments&...) {
  return success;
}
#else
static inline int astport_succeed(int success, ...) { return success; }
#endif

static inline hipError_t astport_take_hint(void) { return hipSuccess; }

static inline hipError_t astport_func_set_cache_config(hipFunction_t kernel, hipFuncCache_t config) {
  return (hipError_t)astport_succeed(hipSuccess, kernel, config);
}
static inline hipError_t astport_func_set_shared_mem_config(hipFunction_t kernel, hipSharedMemConfig config) {
  return (hipError_t)astport_succeed(hipSuccess, kernel, config);
}

// AMD's printf hands each line to the host, so no buffer fills up. The size is only remembered.
extern size_t astport_printf_fifo_size;
__attribute__((weak)) size_t astport_printf_fifo_size = 1 << 20;

static inline hipError_t astport_device_set_limit(enum hipLimit_t limit, size_t value) {
  if (limit != hipLimitPrintfFifoSize) return hipDeviceSetLimit(limit, value);
  astport_printf_fifo_size = value;
  return hipSuccess;
}
static inline hipError_t astport_device_get_limit(size_t* value, enum hipLimit_t limit) {
  if (limit != hipLimitPrintfFifoSize || !value) return hipDeviceGetLimit(value, limit);
  *value = astport_printf_fifo_size;
  return hipSuccess;
}

#endif  // ASTPORT_HINTS_H
