#define CALL(function, ...) (function(__VA_ARGS__) == cudaSuccess)
#define PASTED(name, ...) (cuda##name(__VA_ARGS__) == cudaSuccess)
#define SET(...) cudaFuncSetAttribute(__VA_ARGS__)

__global__ void kernel(int*) {}

bool prepare(cudaEvent_t* event, void** arguments, int** pinned, cudaGraphExec_t* executable, cudaGraph_t graph) {
  SET(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 64);
  cudaFuncSetCacheConfig<void(int*)>(kernel, cudaFuncCachePreferL1);
  return CALL(cudaEventCreate, event, cudaEventDisableTiming) && CALL(cudaLaunchKernel, kernel, 1, 64, arguments) &&
         CALL(cudaMallocHost, pinned, 4) && PASTED(FuncSetCacheConfig, kernel, cudaFuncCachePreferL1) &&
         PASTED(GraphInstantiate, executable, graph);
}
