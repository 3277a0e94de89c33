#include <cuda.h>

#include <cstdio>
#include <map>
#include <utility>
#include <vector>

template <class P> size_t distance(P from, const P& to) { return to - from; }
template <class P> void advance(P& cursor, size_t bytes) { cursor += bytes; }
template <class P> void release_around(P base, size_t offset) {
  P inner = base + offset;
  auto last = inner + 1;
  if (inner % 4 == 0 && base != 0) cuMemFree(last - offset - 1);
}
template <class P> void skip_header(P& cursor) { advance(cursor, 8); }
template <class P> void release(P base) { cuMemFree(base); }

template <int Unused, class P>
struct Arena {
  P cursor;
  P take(size_t bytes) { cursor = cursor + bytes; return cursor - bytes; }
};
template <size_t N> struct Size { static const size_t value = N; };
struct Range { CUdeviceptr begin, end; };

int main() {
  cudaFree(nullptr);
  CUdeviceptr base = 0;
  cuMemAlloc(&base, 64);
  CUdeviceptr cursor = base;
  int plain = 1;
  skip_header(cursor);
  advance(plain, 2);
  CUdeviceptr other = 0;
  cuMemAlloc(&other, 64);
  release_around(other, 4);
  Arena<0, CUdeviceptr> arena{cursor};
  const CUdeviceptr taken = arena.take(16);
  bool ok = distance(base, cursor) == 8 && distance(1, plain) == 2 && taken == cursor;

  Size<sizeof(base + 1)> size;
  static_assert(sizeof(base + 1) == 8, "");
  const CUdeviceptr next = ({ size_t step = size.value; base + step; });
  size_t sum = ({ next; }) - base;
  std::vector<CUdeviceptr> all = {base, cursor};
  for (auto each : all) sum += each + 1 - base;
  for (const auto& each : {base, cursor}) sum += each - base;
  for (auto& each : all) each += 2;
  auto [begin, end] = Range{base, all[1]};
  std::map<int, CUdeviceptr> named = {{1, cursor}};
  for (const auto& [key, address] : named) sum += address - base + key;
  auto [first, count] = std::pair<CUdeviceptr, size_t>(base, 3);
  sum += end - begin + (first + count - base);
  for (const auto& entry : named) sum += entry.second - base;
  auto front = all.front();
  sum += front - base;
  release(base);
  puts(ok && sum == 8 + 10 + 8 + 9 + 10 + 3 + 8 + 2 ? "PASS" : "FAIL");
}
