#include <algorithm>
#include <cstdio>
#include <sstream>
#include <vector>
#include <hip/hip_runtime.h>
#include "astport_compat/runtime/pointer_arithmetic.h"

#define ALIGNED(address) (((address) + 255) & ~255ull)
#define EXPECT(condition) ok = ok && (condition)

typedef hipDeviceptr_t Address;

struct Arena {
  explicit Arena(size_t start) : base(reinterpret_cast<hipDeviceptr_t>(start)), cursor(base) {}
  hipDeviceptr_t take(size_t bytes) {
    const hipDeviceptr_t slot = reinterpret_cast<hipDeviceptr_t>(ALIGNED(reinterpret_cast<unsigned long long>(cursor)));
    cursor = slot;
    astport::in_place(cursor) += bytes;
    return slot;
  }
  size_t used() const { return reinterpret_cast<unsigned long long>(cursor) - reinterpret_cast<unsigned long long>(base); }
  Address end() const { return reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(base) + 4096); }
  hipDeviceptr_t base, cursor;
};

struct Piece { hipDeviceptr_t at; size_t size; };

static size_t twice(size_t value) { return 2 * value; }

int main() {
  bool ok = true;
  Arena arena(4097);
  hipDeviceptr_t first = arena.take(16), none = 0;
  EXPECT(reinterpret_cast<unsigned long long>(first) == 4352 && arena.used() == 271 && arena.end() > first && none == 0 && !none);

  hipDeviceptr_t unused = 0, walker = first;
  ++astport::in_place(walker);
  astport::in_place(walker) &= ~reinterpret_cast<unsigned long long>(hipDeviceptr_t(15));
  EXPECT(walker == first && reinterpret_cast<unsigned long long>(first) % 256 == 0 && twice(reinterpret_cast<unsigned long long>(first)) == 8704);
  EXPECT(static_cast<size_t>(reinterpret_cast<unsigned long long>(first)) == (size_t)first && (unsigned)reinterpret_cast<unsigned long long>(first) == 4352);

  const float value = 1;
  EXPECT(*(const float*)reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(&value)) == 1 && static_cast<hipDeviceptr_t>(reinterpret_cast<hipDeviceptr_t>(8)) < first);

  const Piece piece = {reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(first) + 8), 8};
  auto same = piece.at;
  auto further = reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(same) + 8);
  EXPECT((ok ? piece.at : none) == same && (ok ? reinterpret_cast<unsigned long long>(same) : reinterpret_cast<unsigned long long>(further) + 1) == 4360 && reinterpret_cast<unsigned long long>(further) == 4368);

  std::vector<hipDeviceptr_t> all;
  all.push_back(first);
  all.push_back(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(first) + 1));
  EXPECT(all[0] == first && reinterpret_cast<unsigned long long>(all[1]) - reinterpret_cast<unsigned long long>(first) == 1 && std::max(all[0], first) == first);

  std::ostringstream text;
  text << reinterpret_cast<unsigned long long>(first);
  EXPECT(text.str() == "4352");
  puts(ok ? "PASS" : "FAIL");
}
