#include <hip/hip_runtime.h>
#include "astport_compat/threads/off_stack.h"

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
  hipFuncSetAttribute(reinterpret_cast<const void*>(kernel), hipFuncAttributeMaxDynamicSharedMemorySize, bytes_for(Rows));  // expect: GPU_LIMIT
}

void shared(int* row, float* out, size_t asked, void** arguments) {
  hipFuncSetAttribute(reinterpret_cast<const void*>(plain), hipFuncAttributeMaxDynamicSharedMemorySize, KIB(64));
  hipFuncSetAttribute(reinterpret_cast<const void*>(plain), hipFuncAttributeMaxDynamicSharedMemorySize, asked);  // expect: GPU_LIMIT
  hipFuncSetAttribute(reinterpret_cast<const void*>(plain), hipFuncAttributePreferredSharedMemoryCarveout, asked);
  hipLaunchKernelGGL(plain, dim3(1), dim3(256), KIB(64), 0, row);
  hipLaunchKernelGGL(plain, dim3(1), dim3(256), asked, 0, row);
  hipLaunchKernelGGL(plain, dim3(1), dim3(256), kWords * sizeof(int), 0, row);  // expect: GPU_LIMIT
  hipLaunchKernelGGL(tiled<4>, dim3(1), dim3(256), KIB(24), 0, out);
  hipLaunchKernelGGL(tiled<64>, dim3(1), dim3(256), KIB(24), 0, out);  // expect: GPU_LIMIT
  opt_in<16>();
  opt_in<64>();

  int rows = 40;
  size_t bytes = rows * 1024;
  hipLaunchKernelGGL(plain, dim3(1), dim3(256), bytes, 0, row);
  bytes *= 2;
  hipLaunchKernel((void*)plain, dim3(1), dim3(256), arguments, bytes, 0);  // expect: GPU_LIMIT
  bytes = bytes < asked ? bytes : asked;
  hipLaunchKernelGGL(plain, dim3(1), dim3(256), bytes, 0, row);
}

void grids(int* row, void** arguments) {
  hipLaunchKernelGGL(plain, dim3((1 << 24) - 1), dim3(256), 0, 0, row);
  hipLaunchKernelGGL(plain, dim3(1 << 24), dim3(256), 0, 0, row);  // expect: GPU_LIMIT
  hipLaunchKernelGGL(plain, dim3(1 << 20, 60000), dim3(256, 4), 0, 0, row);
  long long count = 5LL << 30;
  dim3 block(512), grid((count + block.x - 1) / block.x);
  hipLaunchKernelGGL(plain, grid, block, 0, 0, row);  // expect: GPU_LIMIT
  grid.x = 1000;
  hipLaunchKernelGGL(plain, grid, block, 0, 0, row);
  hipLaunchKernelGGL(plain, (dim3{1u << 30, 1}), (dim3{8, 8}), 0, 0, row);  // expect: GPU_LIMIT

  hipKernelNodeParams node = {};
  node.gridDim = dim3(1 << 30);
  node.blockDim.x = 32;
  hipGraphKernelNodeSetParams(nullptr, &node);  // expect: GPU_LIMIT
}

struct Heap {
  double keys[10000];
};

__device__ double deepest(int at) {
  ASTPORT_OFF_STACK(heap, Heap);  // expect: GPU_LIMIT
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
  ASTPORT_OFF_STACK(items, Item[Count]);  // expect: GPU_LIMIT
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
  hipLaunchKernelGGL(HIP_KERNEL_NAME(by_arguments<double, 20000>), dim3(1), dim3(1), 0, 0, out, 1);
  hipDeviceSetLimit(hipLimitStackSize, KIB(64));
  hipDeviceSetLimit(hipLimitStackSize, KIB(256));  // expect: GPU_LIMIT
  hipDeviceSetLimit(hipLimitMallocHeapSize, KIB(4096));
}

#define STAGED(bytes, row) hipLaunchKernelGGL(plain, dim3(1), dim3(256), bytes, 0, row)

void through_a_macro(int* row) {
  STAGED(KIB(32), row);
  STAGED(KIB(65), row);  // expect: GPU_LIMIT
}
