#include <hip/hip_runtime.h>
void before() { hipDeviceSynchronize(); }
void broken() {
  int x = undeclared(hipGetLastError());  // expect: PARSE_ERROR
  hipStream_t stream = ;  // expect: PARSE_ERROR
}
void after() { hipDeviceReset(); }
