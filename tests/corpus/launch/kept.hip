// hipLaunchKernelGGL would not mean the same in any of these.
#include <hip/hip_runtime.h>
namespace shapes {
struct Box { int side; };
__global__ void grow(Box box) {}
}
__global__ void tick(long n) {}
namespace other { __global__ void shrink(int side) {} }
namespace shapes { __global__ void shrink(Box box) {} }
#if 0
struct Friend { friend void operator<<<int>(int, shapes::Box); };
#endif

#define CONFIGURATION 1, 32
#define CHEVRONS(grid, block) <<<grid, block>>>
#define TICK() tick<<<1, 1>>>(0)
#define CALLED(launch) launch

template <typename Shape> void later(Shape shape) { hipLaunchKernelGGL(shapes::grow, dim3(1), dim3(1), 0, 0, shape); }

void run(bool twice, int n) {
  hipLaunchKernelGGL(shapes::grow, dim3(1), dim3(1), 0, 0, shapes::Box{1});
  { using namespace shapes; shrink<<<1, 1>>>(Box{1}); }
  later(shapes::Box{2});
  twice ? tick<<<1, 1>>>(n) : tick<<<2, 1>>>(n);
  tick<<<1, 1>>>(n), tick<<<1, 1>>>(n);
  for (tick<<<1, 1>>>(n); twice;) {}
  tick<<<CONFIGURATION>>>(n);
  tick CHEVRONS(1, 1)(n);
  twice ? TICK() : (void)0;
  CALLED((tick<<<1, 1>>>(n)));
  tick<<<1,
#ifdef WIDE
         64
#else
         32
#endif
         >>>(n);
  return tick<<<1, 1>>>(n);
}
