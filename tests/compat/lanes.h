// Runs an expression in every thread of generated blocks, and compares it with a reference on the CPU.
#ifndef TESTS_LANES_H
#define TESTS_LANES_H

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstring>
#include <optional>
#include <random>
#include <vector>

#include "warp/size.h"

using u64 = unsigned long long;

struct Thread {
  u64 value;      // Random bits.
  int small;      // One of a few values, so that some threads agree.
  unsigned pick;  // A lane or a distance, at times out of range.
  u64 mask;       // The lanes of its warp that make the call with it.
  bool active;
  int rank, lane;
};

// What a reference sees: one thread and its block.
struct View : Thread {
  const Thread* block;
  int block_size, width;

  bool in_mask(int other) const { return mask >> other & 1; }
  const Thread& at(int other) const { return block[rank - lane + other]; }
  std::vector<Thread> members() const {
    std::vector<Thread> found;
    for (int other = 0; other < width; ++other)
      if (in_mask(other)) found.push_back(at(other));
    return found;
  }
  std::vector<Thread> tile(int size) const { return {block + rank / size * size, block + (rank / size + 1) * size}; }
};

// Empty where CUDA leaves the result undefined.
using Expected = std::optional<u64>;

template <class T>
__host__ __device__ u64 bits(T value) {
  u64 result = 0;
  memcpy(&result, &value, sizeof(T));
  return result;
}

template <class T>
__host__ __device__ T as(u64 value) {
  T result;
  memcpy(static_cast<void*>(&result), &value, sizeof(T));
  return result;
}

enum class Lanes {
  all,     // Whole warps, and every lane calls.
  halves,  // Whole warps, and every other warp calls.
  some,    // Any lanes call, with one mask for each warp; the last warp is partly filled.
  split,   // The same, but the lanes that call together have up to three disjoint masks.
};

template <class Call>
__global__ void run(const Thread* threads, u64* results, Call call) {
  const int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  if (threads[rank].active) results[rank] = call(threads[rank]);
}

inline int checks, failures;

inline int warp_width() {
  int width = 0;
  (void)astport::device_get_attribute(&width, hipDeviceAttributeWarpSize, 0);
  return width;
}

inline void generate(Thread* threads, int count, Lanes lanes, int round) {
  static std::mt19937_64 random(1);
  const int width = warp_width();
  std::vector<int> part(count);
  for (int rank = 0; rank < count; ++rank) {
    bool active = true;
    if (lanes == Lanes::halves) active = (rank / width + round) % 2;
    if (lanes >= Lanes::some) active = random() % 8 >= round % 4 * 2u;
    part[rank] = lanes == Lanes::split ? random() % 3 : 0;
    const int small = round % 3 == 0 ? rank / 32 % 2 : random() % (round % 3 == 1 ? 4 : 40);
    threads[rank] = {random(), small, unsigned(random() % 80), 0, active, rank, rank % width};
  }
  for (int rank = 0; rank < count; ++rank)
    for (int other = rank / width * width; other < count && other / width == rank / width; ++other)
      threads[rank].mask |= u64(threads[other].active && part[other] == part[rank]) << other % width;
}

template <class Call, class Reference>
void check(const char* name, std::initializer_list<Lanes> kinds, Call call, Reference reference) {
  static Thread* threads;
  static u64* results;
  if (!threads) (void)hipMallocManaged(&threads, 256 * sizeof(Thread)), (void)hipMallocManaged(&results, 256 * 8);
  const dim3 whole[] = {{256}, {8, 4, 8}, {64, 4}}, partial[] = {{100}, {7, 5, 2}, {33, 5}};
  int compared = 0, wrong = 0;
  for (Lanes lanes : kinds) {
    for (int round = 0; round < 6; ++round) {
      const dim3 block = (lanes >= Lanes::some ? partial : whole)[round / 2];
      const int count = block.x * block.y * block.z;
      generate(threads, count, lanes, round);
      run<<<1, block>>>(threads, results, call);
      (void)hipDeviceSynchronize();
      for (int rank = 0; rank < count; ++rank) {
        if (!threads[rank].active) continue;
        const Expected expected = reference(View{threads[rank], threads, count, warp_width()});
        compared += expected.has_value();
        if (expected && *expected != results[rank] && wrong++ == 0)
          printf("%s: thread %d of %d got %llx, not %llx\n", name, rank, count, results[rank], *expected);
      }
    }
  }
  if (compared == 0) printf("%s: nothing was compared\n", name);
  ++checks;
  failures += wrong > 0 || compared == 0;
}

#define WHOLE_BLOCK {Lanes::all}
#define WHOLE_WARPS {Lanes::all, Lanes::halves}
#define ONE_MASK {Lanes::all, Lanes::halves, Lanes::some}
#define ANY_MASKS {Lanes::all, Lanes::halves, Lanes::some, Lanes::split}

// In both expressions `t` is the thread. Put one that has a bare comma in brackets.
#define CHECK(kinds, call, ...)                                             \
  check(#call, kinds, [] __device__(Thread t) -> u64 { return call; }, \
        [&](View t) -> Expected { return __VA_ARGS__; })

template <class Test>
u64 ranks_where(const std::vector<Thread>& threads, Test test) {
  u64 found = 0;
  for (size_t rank = 0; rank < threads.size(); ++rank) found |= u64(bool(test(threads[rank]))) << rank;
  return found;
}

inline int report() {
  printf("%d checks, %d failed\n", checks, failures);
  return failures != 0;
}

#endif
