#include <cuda.h>

#include <cstdio>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

static CUdeviceptr last;
static size_t last_size;
void take(CUdeviceptr at, size_t size) { last = at, last_size = size; }
void count(unsigned long long number) { last_size = number; }

struct Block {
  CUdeviceptr at;
  size_t size;
  void move_to(CUdeviceptr to) { at = to; }
};
struct Owner {
  Owner(CUdeviceptr at, size_t size) { take(at, size); }
};
struct Table {
  decltype(&take) by_address;
  decltype(take)* by_type;
  void (*spelled)(CUdeviceptr, size_t);
  void (*plain)(unsigned long long);
};

bool calls_values(CUdeviceptr base) {
  Table table{take, take, take, count};
  table.by_address(base + 1, 0);
  table.by_type(last + 1, 0);
  (*table.spelled)(last + 1, 0);
  std::function<void(CUdeviceptr, size_t)> held = take;
  held(last + 1, 0);
  std::invoke(take, last + 1, 0);
  std::bind(take, last + 1, std::placeholders::_1)(0);
  Block block{};
  auto member = &Block::move_to;
  (block.*member)(last + 1);
  std::invoke(&Block::move_to, block, block.at + 1);
  table.plain(block.at);
  // These have lost their typedefs, so their arguments stay as they are.
  std::vector<std::function<void(CUdeviceptr, size_t)>> all{take};
  for (auto& each : all) each(base, last_size);
  return last == base && last_size == base + 8;
}

template <class T> void one(T at) { take(at, at % 4); }
template <class... A> void inner(A... given) { take(given...); }
template <class... A> void outer(int, A&&... given) { inner(std::forward<A>(given)...); }
template <class F, class... A> void checked(F function, A&&... given) { function(std::forward<A>(given)...); }
template <class T, class... A> T braced(A... given) { return T{given...}; }
template <class T, class... A> auto owned(A&&... given) { return std::make_unique<T>(std::forward<A>(given)...); }
struct Pool {
  std::vector<CUdeviceptr> all;
  template <class A> void add(A at) { all.push_back(at); }
};

bool calls_templates(CUdeviceptr base, size_t size) {
  one(base + 1);
  outer(0, last + 1, base);
  checked(take, last + 1, last_size);
  checked([](CUdeviceptr at) { last = at; }, last + 1);
  auto generic = [](auto... given) { take(given...); };
  generic(last + 1, last_size);
  owned<Owner>(last + 1, last_size);
  Pool pool;
  pool.add(braced<Block>(last + 1, size).at);
  pool.add(pool.all[0] + 1);
  return pool.all[1] == base + 8 && last_size == base;
}

template <class P> struct Span {
  P begin;
  unsigned long long size;
  unsigned flags : 3;
};
template <class P> P end_of(const Span<P>& span) { return span.begin + span.size; }
template <class P> void advance(Span<P>* span) { span->begin += span->flags + 1; }

bool computes_with_fields(CUdeviceptr base) {
  Span<CUdeviceptr> span{base + 1, 5, 1};
  advance(&span);
  size_t end = end_of(span);
  return end == base + 8;
}

struct Grid {
  int sides[2];
  CUdeviceptr at;
};
struct Plain {
  int operator()(int) const { return 1; }
};
struct Defaulted {
  int operator()(int side, CUdeviceptr = 0) const { return side; }
};
struct Both : Plain {
  using Plain::operator();
  int operator()(CUdeviceptr) const { return 2; }
};
template <class T> Block sized(T size) { return Block{.size = size}; }
template <class T> Block placed(T size, CUdeviceptr at) {
  Block block{.at = at + 1, .size = size};
  return block;
}
template <class F, class A> void apply_to(F function, A value) { function(value); }
template <class T> Grid grid(T side, CUdeviceptr at) { return Grid{1, side, at}; }
template <class T> T each_of(const std::vector<CUdeviceptr>& all, T total) { return total / all.size(); }
template <class T> void clear(T size, CUdeviceptr at, const std::vector<CUdeviceptr>&) { take(at + size, size); }
template <class T> T quarters(CUdeviceptr at, T size) {
  return size < 4 ? size : quarters(at, size / 4) + quarters(at, size / 4) + quarters(at, size / 4) + quarters(at, size / 4);
}

// No integer here is a handle.
bool keeps_integers(CUdeviceptr base, unsigned long long size, int side) {
  auto forget = +[](unsigned long long at) { take((CUdeviceptr)at, 0); };
  forget(size);
  clear(size, base, {});
  Block named{.size = last_size};
  if (named.size != 8 || std::hash<CUdeviceptr>()(base) != std::hash<CUdeviceptr>()(last - 8)) return false;
  apply_to(count, placed(size, base).at);
  if (last_size != base + 1 || Defaulted()(side) != 3) return false;
  return sized(size).size == 8 && grid(side, base).sides[1] == 3 && each_of({base, base}, size) == 4 &&
         quarters(base, size) == 8 && std::invoke(Both(), side) == 1;
}

int main() {
  CUdeviceptr base = 4096;
  puts(calls_values(base) && calls_templates(base, 4) && computes_with_fields(base) && keeps_integers(base, 8, 3)
           ? "PASS"
           : "FAIL");
}
