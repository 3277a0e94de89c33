#include <hip/hip_runtime.h>
#include <hipfft/hipfft.h>

hipError_t copy(hipDeviceptr_t to, hipDeviceptr_t from, size_t offset) {
  hip_Memcpy2D rows = {};
  rows.srcDevice = from;
  rows.dstDevice = reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(to) + offset);
  hipMemcpyParam2D(&rows);
  hipMemsetD8(to, 0, offset);
  return hipMemcpyDtoD(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(to) + offset), from, 4);
}

bool is_planned() {
  static hipfftHandle plan = reinterpret_cast<hipfftHandle>(-1);
  return reinterpret_cast<unsigned long long>(plan) != -1;
}
