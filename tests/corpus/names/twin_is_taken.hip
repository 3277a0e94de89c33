#include <hip/hip_runtime.h>
#include <cstdio>

struct Backend {
  bool release(void* memory) { return ::hipFree(memory) == hipSuccess; }
  int hipFree(void*) { return -1; }
};

int main() {
  const bool released = Backend().release(nullptr) && hipFree(nullptr) == 0;
  const hipError_t hipSuccess = hipErrorInvalidValue;
  puts(released && hipSuccess != ::hipSuccess ? "PASS" : "FAIL");
}
