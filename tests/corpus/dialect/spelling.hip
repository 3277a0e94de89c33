#include <hip/hip_runtime.h>
#include <cinttypes>
#include <cstdio>
#include <string>

#define UNIT "px"
#define COUNTER int
#define LABEL(name) "<" name">"

using namespace std::literals;
int operator""_count(const char*, size_t size) { return size; }

template <class T> struct Box {
  using type = T;
  template <class U> struct Inner { using type = U; };
  template <int N> __device__ int get() const { return N; }
  template <class U> __device__ U same(U value) const { return value; }
  __device__ int one() const { return 1; }
};

template <class T> __device__ int dependent(Box<T> box) {
  typedef typename Box<T>::type Own;
  typename Box<T>::template Inner<Own>::type value = box.same(1);
  return value + box.template get<2>();
}

__global__ void kernel(int* out, int count) {
  COUNTER total = dependent(Box<int>());
  total += count;
  for (int i = 0; i < count; ++i) total += i;
#pragma unroll 4
  for (int i = 0; i < count; ++i) total += i;
  if (out != 0) *out = total;
}

void print(uint64_t width) {
  printf("%" PRIu64" " UNIT LABEL("a") "in " __FILE__, width);
  printf("%s %d register", "kept"s.c_str(), "kept"_count);
#ifdef VERBOSE
  int lines = printf("1" UNIT);
#endif
}
