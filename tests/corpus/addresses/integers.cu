#include <cuda.h>

template <typename T> T aligned(T value, size_t step) { return (value + step - 1) / step * step; }

void plain(CUstream stream) {
  unsigned long long raw;
  cuMemAlloc(&raw, 64);
  cuMemcpyAsync(raw, raw + 32, 32, stream);
  cuMemFree(raw);
}

void computed(CUdeviceptr base) {
  auto deduced = [&](size_t offset) { return base + offset; };
  auto declared = [](CUdeviceptr address) -> CUdeviceptr { return address + 1; };
  base = aligned(base, 256);
  cuMemcpy(deduced(8), declared(base), 1);
}
