// Runs a function of up to three operands on the device, and compares each result with a CPU reference.
#pragma once
#include <hip/hip_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <random>
#include <vector>

using Bits = unsigned long long;
using Inputs = std::vector<Bits>;

inline int checks = 0, failures = 0;

template <class T>
__host__ __device__ T from_bits(Bits bits) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

template <class T>
__host__ __device__ Bits to_bits(T value) {
  Bits bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return bits;
}

inline void expect(bool holds, const char* what) {
  ++checks;
  if (!holds && ++failures < 40) printf("%s\n", what);
}
#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__)

inline int report() {
  printf("%d checks, %d failed\n", checks, failures);
  return failures != 0;
}

template <class Function>
__global__ void apply(Function function, const Bits* operands, Bits* results, int count) {
  for (int i = 0; i < count; ++i)
    results[i] = function(operands[3 * i], operands[3 * i + 1], operands[3 * i + 2]);
}

// The pool's first 24 values meet each other in every pair. The rest are drawn by chance.
inline Inputs triples(const Inputs& pool) {
  Inputs drawn;
  std::mt19937 random(1);
  for (size_t i = 0; i < 24 * 24; ++i)
    drawn.insert(drawn.end(), {pool[i / 24], pool[i % 24], pool[random() % 24]});
  for (Bits first : pool)
    drawn.insert(drawn.end(), {first, pool[random() % pool.size()], pool[random() % pool.size()]});
  return drawn;
}

template <class Function, class Agrees>
void compare(const char* name, const Inputs& operands, Function function, Agrees agrees) {
  const int count = operands.size() / 3;
  Bits* memory = nullptr;
  (void)hipMallocManaged(&memory, 4 * count * sizeof(Bits));
  std::copy(operands.begin(), operands.end(), memory + count);
  apply<<<1, 1>>>(function, memory + count, memory, count);
  (void)hipDeviceSynchronize();
  ++checks;
  for (int i = 0; i < count; ++i) {
    const Bits a = operands[3 * i], b = operands[3 * i + 1], c = operands[3 * i + 2];
    if (agrees(memory[i], a, b, c)) continue;
    if (++failures < 40) printf("%s of %llx, %llx, %llx gave %llx\n", name, a, b, c, memory[i]);
    break;
  }
  (void)hipFree(memory);
}

template <class T>
bool same(Bits got, T wanted) {
  if constexpr (std::is_floating_point_v<T>)
    if (std::isnan(wanted)) return std::isnan(from_bits<T>(got));
  return got == to_bits(wanted);
}

#define OPERANDS(T) [[maybe_unused]] const T a = from_bits<T>(x), b = from_bits<T>(y), c = from_bits<T>(z)
// `call` and `holds` are written in terms of a, b and c, of type T. `holds` also sees the bits `got`.
#define CHECK_THAT(T, operands, call, holds)  \
  compare(                                    \
      #call, operands,                        \
      [] __device__(Bits x, Bits y, Bits z) { \
        OPERANDS(T);                          \
        return to_bits(call);                 \
      },                                      \
      [&](Bits got, Bits x, Bits y, Bits z) { \
        OPERANDS(T);                          \
        return holds;                         \
      })
#define CHECK(T, operands, call, wanted) CHECK_THAT(T, operands, call, same(got, wanted))
