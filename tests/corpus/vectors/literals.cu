// Lists that follow a type in brackets, `new` or `decltype`, and lists in a lambda's captures.
#include <cstdio>

struct Pair { float4 v; int n; };

__global__ void place(int* out) {
  auto& block = blockIdx;
  auto [x, y, z] = threadIdx;
  *out = block.x + x + y + z;
}

int main(int n, char**) {
  const float4 a = (float4){17}, b = (float4){1, 2}, c = decltype(a){3};
  const Pair pair = (Pair){{1}, 2};
  const dim3 size = (dim3){n, n, 1};
  const float4* two = new float4[2]{{1}, {2}};
  const auto kept = [v = float4{19}] { return v.y; };
  puts(a.y + b.z + c.y + pair.v.w + two[1].y + kept() == 0 && size.x == n ? "PASS" : "FAIL");
}
