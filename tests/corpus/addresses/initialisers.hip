// Arithmetic outside a function's braces.
#include <hip/hip_runtime.h>

struct Base { Base(hipDeviceptr_t, size_t); };

struct Slice : Base {
  Slice(hipDeviceptr_t p, size_t offset) : Base(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(p) + offset), 4) {}
  Slice(hipDeviceptr_t p) : Slice(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(p) + 8), 0) {}
};

void release(hipDeviceptr_t p) try {
  hipFree(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(p) + 2));
} catch (...) {
  hipFree(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(p) + 3));
}

void later(hipDeviceptr_t p, hipEvent_t event) {
  auto run = [q = reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(p) + 4), made = hipEventCreateWithFlags(&event, 1)] { hipFree(q); };
}

template <class... Offsets>
size_t sum(hipDeviceptr_t p, Offsets... offsets) { return (reinterpret_cast<unsigned long long>(p) + ... + offsets); }
size_t end(hipDeviceptr_t p) { return sum(p, 1, 2); }
