#include <hip/hip_runtime.h>
#include "astport_compat/runtime/cxx_overloads.h"
#define CALL(function, ...) (function(__VA_ARGS__) == hipSuccess)
#define PASTED(name, ...) (hip##name(__VA_ARGS__) == hipSuccess)
#define SET(...) hipFuncSetAttribute(__VA_ARGS__)

__global__ void kernel(int*) {}

bool prepare(hipEvent_t* event, void** arguments, int** pinned, hipGraphExec_t* executable, hipGraph_t graph) {
  SET(reinterpret_cast<const void*>(kernel), hipFuncAttributeMaxDynamicSharedMemorySize, 64);
  hipFuncSetCacheConfig<void(int*)>(kernel, hipFuncCachePreferL1);
  return CALL(hipEventCreate, event, hipEventDisableTiming) && CALL(hipLaunchKernel, kernel, 1, 64, arguments) &&
         CALL(hipHostMalloc, pinned, 4) && PASTED(FuncSetCacheConfig, kernel, hipFuncCachePreferL1) &&
         PASTED(GraphInstantiate, executable, graph);
}
