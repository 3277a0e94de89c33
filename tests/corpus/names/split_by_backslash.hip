// A backslash at a line's end joins the two lines before there are any tokens.
#include <hip/hip_runtime.h>
#define RELEASE(p) hipFree(p)

hipError_t work(void** data) {
  hipMalloc(data, 4);
#if 0
  hipDeviceSynchronize();
#endif
  return RELEASE(*data);
}
