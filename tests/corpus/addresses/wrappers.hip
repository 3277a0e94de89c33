#include <hip/hip_runtime.h>
#include "astport_compat/language/generic_addresses.h"

#include <cstdio>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

static hipDeviceptr_t last;
static size_t last_size;
void take(hipDeviceptr_t at, size_t size) { last = at, last_size = size; }
void count(unsigned long long number) { last_size = number; }

struct Block {
  hipDeviceptr_t at;
  size_t size;
  void move_to(hipDeviceptr_t to) { at = to; }
};
struct Owner {
  Owner(hipDeviceptr_t at, size_t size) { take(at, size); }
};
struct Table {
  decltype(&take) by_address;
  decltype(take)* by_type;
  void (*spelled)(hipDeviceptr_t, size_t);
  void (*plain)(unsigned long long);
};

bool calls_values(hipDeviceptr_t base) {
  Table table{take, take, take, count};
  table.by_address(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(base) + 1), 0);
  table.by_type(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(last) + 1), 0);
  (*table.spelled)(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(last) + 1), 0);
  std::function<void(hipDeviceptr_t, size_t)> held = take;
  held(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(last) + 1), 0);
  std::invoke(take, reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(last) + 1), 0);
  std::bind(take, reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(last) + 1), std::placeholders::_1)(0);
  Block block{};
  auto member = &Block::move_to;
  (block.*member)(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(last) + 1));
  std::invoke(&Block::move_to, block, reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(block.at) + 1));
  table.plain(reinterpret_cast<unsigned long long>(block.at));
  // These have lost their typedefs, so their arguments stay as they are.
  std::vector<std::function<void(hipDeviceptr_t, size_t)>> all{take};
  for (auto& each : all) each(base, last_size);
  return last == base && last_size == reinterpret_cast<unsigned long long>(base) + 8;
}

template <class T> void one(T at) { take(at, astport::as_integer(at) % 4); }
template <class... A> void inner(A... given) { take(given...); }
template <class... A> void outer(int, A&&... given) { inner(std::forward<A>(given)...); }
template <class F, class... A> void checked(F function, A&&... given) { function(std::forward<A>(given)...); }
template <class T, class... A> T braced(A... given) { return T{given...}; }
template <class T, class... A> auto owned(A&&... given) { return std::make_unique<T>(std::forward<A>(given)...); }
struct Pool {
  std::vector<hipDeviceptr_t> all;
  template <class A> void add(A at) { all.push_back(at); }
};

bool calls_templates(hipDeviceptr_t base, size_t size) {
  one(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(base) + 1));
  outer(0, reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(last) + 1), reinterpret_cast<unsigned long long>(base));
  checked(take, reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(last) + 1), last_size);
  checked([](hipDeviceptr_t at) { last = at; }, reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(last) + 1));
  auto generic = [](auto... given) { take(given...); };
  generic(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(last) + 1), last_size);
  owned<Owner>(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(last) + 1), last_size);
  Pool pool;
  pool.add(braced<Block>(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(last) + 1), size).at);
  pool.add(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(pool.all[0]) + 1));
  return reinterpret_cast<unsigned long long>(pool.all[1]) == reinterpret_cast<unsigned long long>(base) + 8 && last_size == reinterpret_cast<unsigned long long>(base);
}

template <class P> struct Span {
  P begin;
  unsigned long long size;
  unsigned flags : 3;
};
template <class P> P end_of(const Span<P>& span) { return astport::as_address<P>(astport::as_integer(span.begin) + span.size); }
template <class P> void advance(Span<P>* span) { astport::updated(span->begin) += span->flags + 1; }

bool computes_with_fields(hipDeviceptr_t base) {
  Span<hipDeviceptr_t> span{reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(base) + 1), 5, 1};
  advance(&span);
  size_t end = reinterpret_cast<unsigned long long>(end_of(span));
  return end == reinterpret_cast<unsigned long long>(base) + 8;
}

struct Grid {
  int sides[2];
  hipDeviceptr_t at;
};
struct Plain {
  int operator()(int) const { return 1; }
};
struct Defaulted {
  int operator()(int side, hipDeviceptr_t = 0) const { return side; }
};
struct Both : Plain {
  using Plain::operator();
  int operator()(hipDeviceptr_t) const { return 2; }
};
template <class T> Block sized(T size) { return Block{.size = size}; }
template <class T> Block placed(T size, hipDeviceptr_t at) {
  Block block{.at = reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(at) + 1), .size = size};
  return block;
}
template <class F, class A> void apply_to(F function, A value) { function(value); }
template <class T> Grid grid(T side, hipDeviceptr_t at) { return Grid{1, side, at}; }
template <class T> T each_of(const std::vector<hipDeviceptr_t>& all, T total) { return total / all.size(); }
template <class T> void clear(T size, hipDeviceptr_t at, const std::vector<hipDeviceptr_t>&) { take(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(at) + size), size); }
template <class T> T quarters(hipDeviceptr_t at, T size) {
  return size < 4 ? size : quarters(at, size / 4) + quarters(at, size / 4) + quarters(at, size / 4) + quarters(at, size / 4);
}

// No integer here is a handle.
bool keeps_integers(hipDeviceptr_t base, unsigned long long size, int side) {
  auto forget = +[](unsigned long long at) { take((hipDeviceptr_t)at, 0); };
  forget(size);
  clear(size, base, {});
  Block named{.size = last_size};
  if (named.size != 8 || std::hash<hipDeviceptr_t>()(base) != std::hash<hipDeviceptr_t>()(reinterpret_cast<hipDeviceptr_t>(reinterpret_cast<unsigned long long>(last) - 8))) return false;
  apply_to(count, reinterpret_cast<unsigned long long>(placed(size, base).at));
  if (last_size != reinterpret_cast<unsigned long long>(base) + 1 || Defaulted()(side) != 3) return false;
  return sized(size).size == 8 && grid(side, base).sides[1] == 3 && each_of({base, base}, size) == 4 &&
         quarters(base, size) == 8 && std::invoke(Both(), side) == 1;
}

int main() {
  hipDeviceptr_t base = reinterpret_cast<hipDeviceptr_t>(4096);
  puts(calls_values(base) && calls_templates(base, 4) && computes_with_fields(base) && keeps_integers(base, 8, 3)
           ? "PASS"
           : "FAIL");
}
