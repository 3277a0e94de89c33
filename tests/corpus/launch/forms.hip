#include <hip/hip_runtime.h>
#include "astport_compat/device/intrinsic_overloads.h"
#include <cstdio>

template <int A, int B> struct Sum { static constexpr int value = A + B; };
template <typename T, int N> __global__ void add(T* total) { atomicAdd(total, N); }
__device__ int ticks;
__global__ void tick() { atomicAdd(&ticks, 1); }
__global__ void collect(int* total, int extra = 1000) { *total += ticks + extra; }
struct Table { void (*kernels[1])(); };
void (*pick(int))() { return tick; }

#define RUN(kernel, ...) hipLaunchKernelGGL(HIP_KERNEL_NAME(kernel), dim3(1), dim3(1), 0, 0, __VA_ARGS__)
#define ADD_FIVE add<int, 5>

int main() {
  int* total;
  hipMallocManaged(&total, sizeof(int));
  *total = 0;
  hipStream_t stream;
  hipStreamCreate(&stream);
  Table table = {{tick}};

  hipLaunchKernelGGL(tick, dim3(1), dim3(1), 0, 0);
  hipLaunchKernelGGL(::tick, dim3(1), dim3(1), 0, 0);
  hipLaunchKernelGGL(table.kernels[0], dim3(1), dim3(1), 0, stream);
  hipLaunchKernelGGL((*table.kernels[0]), dim3(1, 1), dim3(1), 0, 0);
  if (total) hipLaunchKernelGGL(pick(0), dim3(1), dim3(1), 0, 0); else hipLaunchKernelGGL((tick), dim3(1), dim3(1), 0, 0);
  hipLaunchKernelGGL(HIP_KERNEL_NAME(add<int, 2>), dim3(1), dim3(Sum<1, 2>::value), (Sum<0, 0>::value), 0, total);
  hipLaunchKernelGGL(HIP_KERNEL_NAME(add<int, 1>), dim3(1), dim3(1), 0, 0, total);
  hipLaunchKernelGGL(tick  // the kernel
      , dim3(1),  /* blocks */
         dim3(1), 0, 0  // no arguments
      );
  hipLaunchKernelGGL(tick,
      dim3(1), dim3(1), 0, 0);
  switch (*total * 0) { case 0: RUN(ADD_FIVE, total); }
#ifdef NEVER
  hipLaunchKernelGGL(HIP_KERNEL_NAME(add<int, 9>), dim3(blocks + 1), threads, 0, 0,
      total);
#endif
  hipLaunchKernelGGL(collect, dim3(1), dim3(1), 0, 0, total);
  hipDeviceSynchronize();
  puts(*total == 1000 + 7 + 6 + 1 + 5 ? "PASS" : "FAIL");
}
