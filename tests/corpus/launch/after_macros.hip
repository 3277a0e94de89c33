// What stands before a launch stays out of the kernel's name.
#include <hip/hip_runtime.h>
#define TWICE(i) for (int i = 0; i < 2; ++i)
__global__ void k(int);

void run(void (*table[2])(int), int n) {
  TWICE(i) (*table[i])<<<1, 1>>>(i);
  _Pragma("GCC diagnostic push") hipLaunchKernelGGL(k, dim3(n bitor 1), dim3(1), 0, 0, compl n);
}
