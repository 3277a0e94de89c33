// options: dim3="minimal"
#include <hip/hip_runtime.h>
__global__ void tick() {}
template <int A, int B> struct Sum { static constexpr int value = A + B; };

void run(int n, dim3 shape) {
  hipLaunchKernelGGL(tick, n, 32, 0, 0);
  hipLaunchKernelGGL(tick, n + 1, 32, 0, 0);
  hipLaunchKernelGGL(tick, dim3(n, 2, 1), shape, 0, 0);
  hipLaunchKernelGGL(tick, dim3(Sum<1, 2>::value, 1), dim3(n /* wide */, 1), 0, 0);
}
