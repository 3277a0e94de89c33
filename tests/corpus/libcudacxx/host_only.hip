#include <hip/hip_runtime.h>
#include "astport_compat/libcudacxx/barrier.h"
#include "astport_compat/libcudacxx/std.h"

namespace lib = astport::cuda_std;

__device__ int forced(const lib::optional<int>* maybe) {
  return maybe->value();  // expect: HIP_UNSUPPORTED
}

__global__ void kernel(int* out, lib::optional<int> maybe, lib::variant<int, float> either, lib::tuple<int> one) {
  out[0] = forced(&maybe) + maybe.value_or(0) + lib::get<0>(one);
  out[1] = lib::get<int>(either);                                       // expect: HIP_UNSUPPORTED
  out[2] = lib::chrono::system_clock::now().time_since_epoch().count();  // expect: HIP_UNSUPPORTED
  out[3] = lib::chrono::high_resolution_clock::now().time_since_epoch().count();  // expect: HIP_UNSUPPORTED
  lib::partial_sum(out, out + 3, out);                                  // expect: HIP_UNSUPPORTED
  maybe.reset();                                                        // expect: HIP_UNSUPPORTED
}

int on_the_host(lib::optional<int> maybe) { return maybe.value(); }
