#include <hip/hip_runtime.h>

struct Buffer { hipDeviceptr_t data; };
#define SECOND_HALF(buffer) ((buffer).data + 512)

size_t middle(Buffer buffer) {
  return SECOND_HALF(buffer);  // expect: SIGNATURE_DIFFERS
}
