#include <hip/hip_runtime.h>
#include "astport_compat/runtime/call_adapters.h"

template <typename T> T aligned(T value, size_t step) { return (value + step - 1) / step * step; }

void plain(hipStream_t stream) {
  unsigned long long raw;
  hipMalloc(reinterpret_cast<hipDeviceptr_t*>(&raw), 64);
  astport::memcpy_unified_async(reinterpret_cast<hipDeviceptr_t>(raw), reinterpret_cast<hipDeviceptr_t>(raw + 32), 32, stream);
  hipFree(reinterpret_cast<hipDeviceptr_t>(raw));
}

void computed(hipDeviceptr_t base) {
  auto deduced = [&](size_t offset) { return reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(base) + offset); };
  auto declared = [](hipDeviceptr_t address) -> hipDeviceptr_t { return reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(address) + 1); };
  base = reinterpret_cast<hipDeviceptr_t>(aligned(reinterpret_cast<unsigned long long>(base), 256));
  astport::memcpy_unified(deduced(8), declared(base), 1);
}
