#define GPU(name) cuda##name
#define JOIN(a, b) a##b

void run() {
  GPU(DeviceSynchronize)();
  GPU(CtxResetPersistingL2Cache)();  // expect: HIP_UNSUPPORTED
  JOIN(cuda, DeviceReset)();
}
