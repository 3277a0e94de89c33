#include <cstdio>
#include <hip/hip_runtime.h>

#define TABLE(name) static const __constant__ __device__ int name[2]

__constant__ __device__ const int kTaps[4] = {1, 4, 6, 9};
__constant__ __device__ constexpr float kScale = 0.5f;
__constant__ const int kKept = 7;
__device__ const int kOnlyOnDevice[2] = {1, 2};
TABLE(kMade) = {3, 5};
namespace grid {
__constant__ __device__ const short kSides[2][2] = {{1, 2}, {3, 4}};
}

__global__ void weigh(int* out) { *out = kTaps[*out] + kOnlyOnDevice[*out]; }

template <class T, class Symbol>
T last_of(const Symbol& symbol) {
  T value{};
  hipMemcpyFromSymbol(&value, symbol, sizeof value, sizeof symbol - sizeof value);
  return value;
}

int main() {
  void* address = nullptr;
  size_t size = 0;
  const bool ok = hipGetSymbolAddress(&address, kTaps) == hipSuccess &&
                  hipGetSymbolSize(&size, grid::kSides) == hipSuccess && size == 8 && last_of<int>(kTaps) == 9 &&
                  last_of<float>(kScale) == 0.5f && last_of<int>(kKept) == 7 && last_of<int>(kMade) == 5;
  std::puts(ok ? "PASS" : "FAIL");
}
