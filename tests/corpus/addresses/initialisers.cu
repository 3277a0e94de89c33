// Arithmetic outside a function's braces.
#include <cuda.h>

struct Base { Base(CUdeviceptr, size_t); };

struct Slice : Base {
  Slice(CUdeviceptr p, size_t offset) : Base(p + offset, 4) {}
  Slice(CUdeviceptr p) : Slice(p + 8, 0) {}
};

void release(CUdeviceptr p) try {
  cuMemFree(p + 2);
} catch (...) {
  cuMemFree(p + 3);
}

void later(CUdeviceptr p, cudaEvent_t event) {
  auto run = [q = p + 4, made = cudaEventCreate(&event, 1)] { cuMemFree(q); };
}

template <class... Offsets>
size_t sum(CUdeviceptr p, Offsets... offsets) { return (p + ... + offsets); }
size_t end(CUdeviceptr p) { return sum(p, 1, 2); }
