#include <cuda.h>
#include <nvrtc.h>

__device__ float scale;
__global__ void kernel(float*) {}

struct cudaGraphicsResource* shared;
enum cudaMemcpyKind direction;

void CUDART_CB finished(void*) {}

void graphs(cudaGraph_t graph, cudaStream_t stream, const float* value, void** arguments) {
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphExecUpdateResultInfo info;
  cudaGraphExecUpdate(executable, graph, &info);
  cudaGraphNode_t node;
  cudaGraphAddMemcpyNodeToSymbol(&node, graph, nullptr, 0, scale, value, 4, 0, cudaMemcpyHostToDevice);
  cudaLaunchHostFunc(stream, finished, nullptr);
  cudaLaunchKernel(kernel, dim3(1), dim3(1), arguments);
  cudaLaunchCooperativeKernel(kernel, dim3(1), dim3(1), arguments);
}

void memory(float* host, float** mapped, cudaMemLocation place) {
  cudaHostGetDevicePointer(mapped, host, 0);
  cudaHostGetDevicePointer((void**)mapped, host, 0);
  cudaMemAdvise(host, 4, cudaMemAdviseSetReadMostly, 0);
  cudaMemAdvise(host, 4, cudaMemAdviseSetPreferredLocation, place);
  cudaMemPrefetchAsync(host, 4, 0, 0);
  cudaMemPrefetchAsync(host, 4, place, 0);
}

void driver(CUdeviceptr to, const float* fixed, float* changing, CUcontext context, CUfunction function) {
  cuMemcpyHtoD(to, fixed, 4);
  cuMemcpyHtoD(to, changing, 4);
  unsigned version;
  cuCtxGetApiVersion(context, &version);
  const char* text;
  cuGetErrorString(CUDA_SUCCESS, &text);
  int grid, block;
  cuOccupancyMaxPotentialBlockSize(&grid, &block, function, NULL, 0, 0);
}

void compile(nvrtcProgram program, const char* const* fixed, char** changing) {
  const char* options[] = {"-O3"};
  nvrtcCompileProgram(program, 1, options);
  nvrtcCompileProgram(program, 1, fixed);
  nvrtcCompileProgram(program, 1, changing);
  nvrtcCompileProgram(program, 0, NULL);
}
