#include <cstdio>

struct Backend {
  bool release(void* memory) { return cudaFree(memory) == cudaSuccess; }
  int hipFree(void*) { return -1; }
};

int main() {
  const bool released = Backend().release(nullptr) && cudaFree(nullptr) == 0;
  const cudaError_t hipSuccess = cudaErrorInvalidValue;
  puts(released && hipSuccess != cudaSuccess ? "PASS" : "FAIL");
}
