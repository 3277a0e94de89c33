// Lists that follow a type in brackets, `new` or `decltype`, and lists in a lambda's captures.
#include <hip/hip_runtime.h>
#include "astport_compat/vectors/builtin_index.h"
#include <cstdio>

struct Pair { float4 v; int n; };

__global__ void place(int* out) {
  auto& block = astport::index(blockIdx);
  auto [x, y, z] = uint3(astport::index(threadIdx));
  *out = block.x + x + y + z;
}

int main(int n, char**) {
  const float4 a = (float4){17, 0, 0, 0}, b = (float4){1, 2, 0, 0}, c = decltype(a){3};
  const Pair pair = (Pair){{1, 0, 0, 0}, 2};
  const dim3 size = (dim3){static_cast<unsigned int>(n), static_cast<unsigned int>(n), 1};
  const float4* two = new float4[2]{{1, 0, 0, 0}, {2, 0, 0, 0}};
  const auto kept = [v = float4{19}] { return v.y; };
  puts(a.y + b.z + c.y + pair.v.w + two[1].y + kept() == 0 && size.x == n ? "PASS" : "FAIL");
}
