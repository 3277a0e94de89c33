// A project's own `warpSize` stays. Where no type tells the two apart, astport says so.
#include <hip/hip_runtime.h>
#include "astport_compat/warp/size.h"

struct Layout {
  int warpSize;
};

template <typename T>
int either(const T& object) {
  return object.warpSize;  // expect: MIXED_WARP_WIDTHS
}

int both(const Layout& layout, const hipDeviceProp_t& device) { return layout.warpSize + astport::warp_width(device.warpSize); }
