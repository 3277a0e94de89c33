#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define JOIN(a, b) a##b

void run() {
  GPU(DeviceSynchronize)();
  GPU(CtxResetPersistingL2Cache)();  // expect: HIP_UNSUPPORTED
  JOIN(hip, DeviceReset)();
}
