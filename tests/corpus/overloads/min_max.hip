#include <hip/hip_runtime.h>
#include <math.h>
#include "astport_compat/language/preferred_overloads.h"
#include "astport_compat/math/min_max.h"
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <type_traits>

#define CLAMP(x, low, high) min(max(x, low), high)

enum { limit = 7 };
struct Range { static const unsigned top = 9; };
__host__ __device__ inline int2 min(int2 a, int2 b) { return make_int2(min(a.x, b.x), min(a.y, b.y)); }

struct Key { int value; };
__host__ __device__ inline bool operator<(Key a, Key b) { return a.value < b.value; }
template <class T, class...> __host__ __device__ T ASTPORT_PREFERRED max(T a, T b) { return a < b ? b : a; }

template <class T> __host__ __device__ T smaller(T a, T b) { return min(a, b); }

__host__ __device__ bool holds(int minus_one) {
  static_assert(std::is_same<decltype(min(minus_one, 5u)), unsigned>::value, "mixed integers stay integers");
  static_assert(std::is_same<decltype(max(1.f, 2.)), double>::value, "");
  const long long big = (1ll << 60) + 1;
  return min(minus_one, 5u) == 5u && max(big, 2ull) == big && ::max(.25f, .75f) == .75f &&
         smaller(big, big + 1) == big && smaller(make_int2(1, 4), make_int2(3, 2)).y == 2 &&
         CLAMP(2.5, 0., 1.5) == 1.5 && min(NAN, 1.f) == 1.f && max(1.f, NAN) == 1.f &&
         max(Key{1}, Key{2}).value == 2 &&
         min(limit, 8) == 7 && max(Range::top, 3u) == 9 && min(size_t(1) << 40, size_t(1) << 41) == size_t(1) << 40;
}

__global__ void check(bool* ok) { *ok = holds(-1) && max(threadIdx.x, -1) == ~0u; }

bool holds_beside_std() {
  using namespace std;
  return min(NAN, 1.f) == 1.f && max(1ul << 40, 2ul) == 1ul << 40 && min({3, 2, 1}) == 1;
}

int main() {
  bool* ok = nullptr;
  hipMallocManaged(&ok, sizeof(bool));
  hipLaunchKernelGGL(check, dim3(1), dim3(1), 0, 0, ok);
  hipDeviceSynchronize();
  static_assert(sizeof(sqrt(2.f)) == sizeof(float), "the host has math for float");
  puts(*ok && holds(-1) && holds_beside_std() && isnan(NAN) ? "PASS" : "FAIL");
}
