// A project's own `warpSize` stays. Where no type tells the two apart, astport says so.
#include <cuda_runtime.h>

struct Layout {
  int warpSize;
};

template <typename T>
int either(const T& object) {
  return object.warpSize;  // expect: MIXED_WARP_WIDTHS
}

int both(const Layout& layout, const cudaDeviceProp& device) { return layout.warpSize + device.warpSize; }
