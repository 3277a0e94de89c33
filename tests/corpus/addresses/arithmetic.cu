#include <algorithm>
#include <cstdio>
#include <sstream>
#include <vector>
#include <cuda.h>

#define ALIGNED(address) (((address) + 255) & ~255ull)
#define EXPECT(condition) ok = ok && (condition)

typedef CUdeviceptr Address;

struct Arena {
  explicit Arena(size_t start) : base(start), cursor(base) {}
  CUdeviceptr take(size_t bytes) {
    const CUdeviceptr slot = ALIGNED(cursor);
    cursor = slot;
    cursor += bytes;
    return slot;
  }
  size_t used() const { return cursor - base; }
  Address end() const { return base + 4096; }
  CUdeviceptr base, cursor;
};

struct Piece { CUdeviceptr at; size_t size; };

static size_t twice(size_t value) { return 2 * value; }

int main() {
  bool ok = true;
  Arena arena(4097);
  CUdeviceptr first = arena.take(16), none = 0;
  EXPECT(first == 4352 && arena.used() == 271 && arena.end() > first && none == 0 && !none);

  CUdeviceptr unused = 0, walker = first;
  ++walker;
  walker &= ~CUdeviceptr(15);
  EXPECT(walker == first && first % 256 == 0 && twice(first) == 8704);
  EXPECT(static_cast<size_t>(first) == (size_t)first && (unsigned)first == 4352);

  const float value = 1;
  EXPECT(*(const float*)reinterpret_cast<CUdeviceptr>(&value) == 1 && static_cast<CUdeviceptr>(8) < first);

  const Piece piece = {first + 8, 8};
  auto same = piece.at;
  auto further = same + 8;
  EXPECT((ok ? piece.at : none) == same && (ok ? same : further + 1) == 4360 && further == 4368);

  std::vector<CUdeviceptr> all;
  all.push_back(first);
  all.push_back(first + 1);
  EXPECT(all[0] == first && all[1] - first == 1 && std::max(all[0], first) == first);

  std::ostringstream text;
  text << first;
  EXPECT(text.str() == "4352");
  puts(ok ? "PASS" : "FAIL");
}
