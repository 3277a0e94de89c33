#include <cuda_runtime.h>

#define KIB(n) ((n) << 10)
constexpr int kWords = 24 * 1024;
constexpr size_t bytes_for(int rows) { return rows * 256 * sizeof(float); }

__global__ void plain(int* row) {
  extern __shared__ int staged[];
  row[0] = staged[1];
}

__device__ float stage(int at) {
  __shared__ float tile[8192];
  return tile[at];
}

template <int Rows>
__global__ void tiled(float* out) {
  __shared__ float tile[Rows][64];
  out[0] = tile[0][1] + stage(1);
}

template <int Rows>
void opt_in() {
  const auto kernel = tiled<1>;
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes_for(Rows));  // expect: GPU_LIMIT
}

void shared(int* row, float* out, size_t asked, void** arguments) {
  cudaFuncSetAttribute(plain, cudaFuncAttributeMaxDynamicSharedMemorySize, KIB(64));
  cudaFuncSetAttribute(plain, cudaFuncAttributeMaxDynamicSharedMemorySize, asked);  // expect: GPU_LIMIT
  cudaFuncSetAttribute(plain, cudaFuncAttributePreferredSharedMemoryCarveout, asked);
  plain<<<1, 256, KIB(64)>>>(row);
  plain<<<1, 256, asked>>>(row);
  plain<<<1, 256, kWords * sizeof(int)>>>(row);  // expect: GPU_LIMIT
  tiled<4><<<1, 256, KIB(24)>>>(out);
  tiled<64><<<1, 256, KIB(24)>>>(out);  // expect: GPU_LIMIT
  opt_in<16>();
  opt_in<64>();

  int rows = 40;
  size_t bytes = rows * 1024;
  plain<<<1, 256, bytes>>>(row);
  bytes *= 2;
  cudaLaunchKernel((void*)plain, dim3(1), dim3(256), arguments, bytes, 0);  // expect: GPU_LIMIT
  bytes = bytes < asked ? bytes : asked;
  plain<<<1, 256, bytes>>>(row);
}

void grids(int* row, void** arguments) {
  plain<<<(1 << 24) - 1, 256>>>(row);
  plain<<<1 << 24, 256>>>(row);  // expect: GPU_LIMIT
  plain<<<dim3(1 << 20, 60000), dim3(256, 4)>>>(row);
  long long count = 5LL << 30;
  dim3 block(512), grid((count + block.x - 1) / block.x);
  plain<<<grid, block>>>(row);  // expect: GPU_LIMIT
  grid.x = 1000;
  plain<<<grid, block>>>(row);
  plain<<<dim3{1u << 30, 1}, dim3{8, 8}>>>(row);  // expect: GPU_LIMIT

  cudaKernelNodeParams node = {};
  node.gridDim = dim3(1 << 30);
  node.blockDim.x = 32;
  cudaGraphKernelNodeSetParams(nullptr, &node);  // expect: GPU_LIMIT
}

struct Heap {
  double keys[10000];
};

__device__ double deepest(int at) {
  Heap heap;  // expect: GPU_LIMIT
  heap.keys[at] = 1;
  return heap.keys[0];
}

__global__ void through_a_callee(double* out, int at) {
  float own[16000];
  own[at] = deepest(at);
  *out = own[0];
}

template <class Item, int Count>
__global__ void by_arguments(Item* out, int at) {
  Item items[Count];  // expect: GPU_LIMIT
  items[at] = 1;
  *out = items[0];
}

__global__ void in_turns(int* out, int at) {
  if (at) {
    int first[30000];
    *out = first[at];
  } else {
    int second[30000];
    *out = second[at];
  }
}

void stacks(double* out) {
  by_arguments<double, 20000><<<1, 1>>>(out, 1);
  cudaDeviceSetLimit(cudaLimitStackSize, KIB(64));
  cudaDeviceSetLimit(cudaLimitStackSize, KIB(256));  // expect: GPU_LIMIT
  cudaDeviceSetLimit(cudaLimitMallocHeapSize, KIB(4096));
}

#define STAGED(bytes, row) plain<<<1, 256, bytes>>>(row)

void through_a_macro(int* row) {
  STAGED(KIB(32), row);
  STAGED(KIB(65), row);  // expect: GPU_LIMIT
}
