// options: launch="chevron"
#include <hip/hip_runtime.h>
__global__ void fill(size_t n) {}

void run(int n) {
  fill<<<n, 64>>>(n);
  fill <<<dim3(n, 1, 1), 64 >>> (n);
}
