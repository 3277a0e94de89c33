#include <hip/hip_runtime.h>
#include "astport_compat/language/narrowing.h"
#include <cstdint>
#include <cstdio>
#include <vector>

#define WIDE 300
#define CELL(column, weight) {column, weight}
#define DOUBLED(x) Cell{astport::narrow((x) * 2), 1}

typedef float real;
struct Cell { int column; float weight; };
struct Point { real x; };

// Only one instantiation narrows, and a cast to its type would spoil the other.
template <class T> __host__ __device__ T first(double value) {
  const T values[] = {astport::narrow(value), 1};
  return values[0];
}

template <class T> struct Holder {
  Cell cell;
  T value;
  __host__ __device__ Holder(unsigned u, double d) : cell{astport::narrow(u), 0}, value{astport::narrow(d)} {}
};

template <class... Sizes> __host__ __device__ int last(Sizes... sizes) {
  const int all[] = {astport::narrow(sizes)...};
  return all[sizeof...(sizes) - 1];
}

__global__ void fill(float* out, double gain) {
  const unsigned i = threadIdx.x + 3;
  const Cell plain = {static_cast<int>(i % 8), static_cast<float>(gain * i)}, passed = CELL(astport::narrow(i), astport::narrow(gain)), inside = DOUBLED(i);
  const Point point{astport::narrow(gain)};
  const uint8_t low{static_cast<uint8_t>(i + 256)};
  out[0] = plain.weight + passed.column + inside.column + point.x + low;
  out[1] = first<int>(gain) + first<double>(gain) + Holder<float>(i, gain).value + last(i, sizeof(int));
}

int main() {
  int threads = 1;
  float* out = nullptr;
  hipMallocManaged(&out, 2 * sizeof(float));
  hipLaunchKernelGGL(fill, dim3(1), (dim3{static_cast<unsigned int>(threads), 1, 1}), 0, 0, out, 1.5);
  hipDeviceSynchronize();

  const char bytes[] = {
    1, static_cast<char>(0x80),
#ifndef SHORT_TABLE
    static_cast<char>(WIDE),
#endif
  };
  const std::vector<Cell> cells{{sizeof bytes, static_cast<float>(threads)}};
  const bool ok = out[0] == 18 && out[1] == 8 && bytes[1] == -128 && bytes[2] == 44 && cells[0].column == 3;
  puts(ok ? "PASS" : "FAIL");
}
