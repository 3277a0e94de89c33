// options: flags=["--extended-lambda", "--expt-relaxed-constexpr"]
#include <hip/hip_runtime.h>
#include "astport_compat/language/c_library.h"
#include "astport_compat/language/host_calls.h"
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

int reports = 0;
int report(int code) { return reports += code; }
#define FAIL(code) do { ASTPORT_HOST_ONLY(report(code)); if (code > 99) ASTPORT_HOST_ONLY(exit(1)); } while (0)

__host__ __device__ int checked(int x, const std::vector<int>* fallback) {
  auto same = [](int value) { return value; };
  if (same(x) == -1) FAIL(1);
  if (x == -2) {
#ifdef __HIP_DEVICE_COMPILE__
__builtin_trap();
#else
    std::string text = "ab";
    return text.size();
#endif
  }
  return x >= 0 ? x : ASTPORT_HOST_ONLY(report(report((*fallback)[0])));
}

template <class T>
__host__ __device__ T larger(T a, T b) {
  if (a < b) ASTPORT_HOST_ONLY(std::swap(a, b));
  return sqrtf(a * a);
}

// The device never compiles this one.
template <class T>
__host__ __device__ T logged(T x) { return x + report(0); }

template <size_t N>
__device__ int last(const std::array<int, N>& table) { return table.ASTPORT_BY_SIDE(at, operator[])(N - 1); }

constexpr int positive(int x) { return x > 0 ? x : ASTPORT_HOST_THROW(throw std::out_of_range("x")); }
template <class T>
constexpr T bounded(T x) {
  if (x > 9) ASTPORT_HOST_THROW(throw x);
  return x < 0 ? ASTPORT_HOST_ONLY(report(0)) : positive(x);
}
static_assert(bounded(2) == 2, "");

struct Pair {
  __host__ __device__ Pair() = default;
  __device__ __host__ Pair(const Pair&) = default;
  int first, second;
};

template <class Body>
__global__ void run(Body body, Pair pair, std::array<int, 2> table, int* out) {
  Pair copy(pair);
  std::memcpy(&copy.second, &pair.first, sizeof(int));
  if (*out) std::printf("%d\n", *out);
  *out = body(checked(bounded(copy.second), nullptr)) + larger(20, 10) + table.ASTPORT_BY_SIDE(at, operator[])(0) + last(table);
}

int main() {
  int *out = nullptr, code = 7, offset = 300;
  hipMallocManaged(&out, sizeof(int));
  *out = 0;
  Pair pair;
  pair.first = 1;
  auto body = [=] __host__ __device__(int x) { return x < 0 ? ASTPORT_HOST_ONLY(report(code)) : x + offset; };
  hipLaunchKernelGGL(run, dim3(1), dim3(1), 0, 0, body, pair, std::array<int, 2>{0, 4000}, out);
  hipDeviceSynchronize();
  const std::vector<int> fallback = {2};
  const bool on_host = checked(-2, nullptr) == 2 && checked(-3, &fallback) == 4 && larger(1, logged(2)) == 6;
  puts(*out == 4321 && on_host ? "PASS" : "FAIL");
}
