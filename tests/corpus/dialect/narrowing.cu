#include <cstdint>
#include <cstdio>
#include <vector>

#define WIDE 300
#define CELL(column, weight) {column, weight}
#define DOUBLED(x) Cell{(x) * 2, 1}

typedef float real;
struct Cell { int column; float weight; };
struct Point { real x; };

// Only one instantiation narrows, and a cast to its type would spoil the other.
template <class T> __host__ __device__ T first(double value) {
  const T values[] = {value, 1};
  return values[0];
}

template <class T> struct Holder {
  Cell cell;
  T value;
  __host__ __device__ Holder(unsigned u, double d) : cell{u, 0}, value{d} {}
};

template <class... Sizes> __host__ __device__ int last(Sizes... sizes) {
  const int all[] = {sizes...};
  return all[sizeof...(sizes) - 1];
}

__global__ void fill(float* out, double gain) {
  const unsigned i = threadIdx.x + 3;
  const Cell plain = {i % 8, gain * i}, passed = CELL(i, gain), inside = DOUBLED(i);
  const Point point{gain};
  const uint8_t low{i + 256};
  out[0] = plain.weight + passed.column + inside.column + point.x + low;
  out[1] = first<int>(gain) + first<double>(gain) + Holder<float>(i, gain).value + last(i, sizeof(int));
}

int main() {
  int threads = 1;
  float* out = nullptr;
  cudaMallocManaged(&out, 2 * sizeof(float));
  fill<<<1, dim3{threads, 1, 1}>>>(out, 1.5);
  cudaDeviceSynchronize();

  const char bytes[] = {
    1, 0x80,
#ifndef SHORT_TABLE
    WIDE,
#endif
  };
  const std::vector<Cell> cells{{sizeof bytes, threads}};
  const bool ok = out[0] == 18 && out[1] == 8 && bytes[1] == -128 && bytes[2] == 44 && cells[0].column == 3;
  puts(ok ? "PASS" : "FAIL");
}
