#include <hip/hip_runtime.h>
#include "astport_compat/language/generic_addresses.h"
#include "astport_compat/runtime/pointer_arithmetic.h"

#include <cstdio>
#include <map>
#include <utility>
#include <vector>

template <class P> size_t distance(P from, const P& to) { return astport::as_integer(to) - astport::as_integer(from); }
template <class P> void advance(P& cursor, size_t bytes) { astport::updated(cursor) += bytes; }
template <class P> void release_around(P base, size_t offset) {
  P inner = astport::as_address<P>(astport::as_integer(base) + offset);
  auto last = astport::as_integer(inner) + 1;
  if (astport::as_integer(inner) % 4 == 0 && astport::as_integer(base) != 0) hipFree(astport::as_address<hipDeviceptr_t>(last - offset - 1));
}
template <class P> void skip_header(P& cursor) { advance(cursor, 8); }
template <class P> void release(P base) { hipFree(base); }

template <int Unused, class P>
struct Arena {
  P cursor;
  P take(size_t bytes) { cursor = astport::as_address<P>(astport::as_integer(cursor) + bytes); return astport::as_address<P>(astport::as_integer(cursor) - bytes); }
};
template <size_t N> struct Size { static const size_t value = N; };
struct Range { hipDeviceptr_t begin, end; };

int main() {
  hipFree(nullptr);
  hipDeviceptr_t base = 0;
  hipMalloc(&base, 64);
  hipDeviceptr_t cursor = base;
  int plain = 1;
  skip_header(cursor);
  advance(plain, 2);
  hipDeviceptr_t other = 0;
  hipMalloc(&other, 64);
  release_around(other, 4);
  Arena<0, hipDeviceptr_t> arena{cursor};
  const hipDeviceptr_t taken = arena.take(16);
  bool ok = distance(base, cursor) == 8 && distance(1, plain) == 2 && taken == cursor;

  Size<sizeof(reinterpret_cast<unsigned long long>(base) + 1)> size;
  static_assert(sizeof(reinterpret_cast<unsigned long long>(base) + 1) == 8, "");
  const hipDeviceptr_t next = reinterpret_cast<hipDeviceptr_t>(({ size_t step = size.value; reinterpret_cast<unsigned long long>(base) + step; }));
  size_t sum = reinterpret_cast<unsigned long long>(({ next; })) - reinterpret_cast<unsigned long long>(base);
  std::vector<hipDeviceptr_t> all = {base, cursor};
  for (auto each : all) sum += reinterpret_cast<unsigned long long>(each) + 1 - reinterpret_cast<unsigned long long>(base);
  for (const auto& each : {base, cursor}) sum += reinterpret_cast<unsigned long long>(each) - reinterpret_cast<unsigned long long>(base);
  for (auto& each : all) astport::in_place(each) += 2;
  auto [begin, end] = Range{base, all[1]};
  std::map<int, hipDeviceptr_t> named = {{1, cursor}};
  for (const auto& [key, address] : named) sum += reinterpret_cast<unsigned long long>(address) - reinterpret_cast<unsigned long long>(base) + key;
  auto [first, count] = std::pair<hipDeviceptr_t, size_t>(base, 3);
  sum += reinterpret_cast<unsigned long long>(end) - reinterpret_cast<unsigned long long>(begin) + (reinterpret_cast<unsigned long long>(first) + count - reinterpret_cast<unsigned long long>(base));
  for (const auto& entry : named) sum += reinterpret_cast<unsigned long long>(entry.second) - reinterpret_cast<unsigned long long>(base);
  auto front = all.front();
  sum += reinterpret_cast<unsigned long long>(front) - reinterpret_cast<unsigned long long>(base);
  release(base);
  puts(ok && sum == 8 + 10 + 8 + 9 + 10 + 3 + 8 + 2 ? "PASS" : "FAIL");
}
