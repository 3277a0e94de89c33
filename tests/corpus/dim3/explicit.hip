#include <hip/hip_runtime.h>
#include "astport_compat/vectors/dim3_conversions.h"
__global__ void tick() {}
typedef dim3 Shape;
struct Plan { dim3 grid; int threads; dim3 block() const { return dim3(threads); } };
#define ONE_WARP dim3(32)
#define TICK(grid) hipLaunchKernelGGL(tick, grid, dim3(32), 0, 0);

template <typename Size, int Threads> void sized(Size size) { hipLaunchKernelGGL(tick, size, dim3(Threads), 0, 0); }

void run(const Plan& plan, Shape shape, uint3 triple, size_t n) {
  hipLaunchKernelGGL(tick, plan.grid, dim3(plan.threads), 0, 0);
  hipLaunchKernelGGL(tick, shape, plan.block(), 0, 0);
  hipLaunchKernelGGL(tick, dim3(n), ONE_WARP, 0, 0);
  hipLaunchKernelGGL(tick, astport::to_dim3(triple), dim3((n + 31) / 32), 0, 0);
  hipLaunchKernelGGL(tick, n > 1 ? shape : plan.grid, (dim3{1, 2}), 0, 0);
  TICK(shape) TICK(n)
#ifdef NEVER
  int blocks = 4;
  dim3 threads(8, 8);
  hipLaunchKernelGGL(tick, dim3(blocks), threads, 0, 0);
  hipLaunchKernelGGL(tick, unknown(), dim3(2 * n), 0, 0);
#endif
}
