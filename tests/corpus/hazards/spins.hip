#include <hip/hip_runtime.h>
__device__ void lock(int* mutex) {
  while (atomicCAS(mutex, 0, 1) != 0);  // expect: SPIN_WAIT
}

__device__ void lock_for_each_warp(int* mutex, int lane) {
  if (lane == 0) {
    do {
    } while (atomicExch(mutex, 1));  // expect: SPIN_WAIT
  }
}

__device__ void lock_inside_the_loop(int* mutex) {
  for (;;) {
    if (atomicCAS(mutex, 0, 1) == 0) break;  // expect: SPIN_WAIT
  }
}

__device__ void poll(volatile int* ready, int* count) {
  while (!*ready) {  // expect: SPIN_WAIT
  }
  while (atomicAdd(count, 0) < 4) __threadfence();  // expect: SPIN_WAIT
}

__device__ void lock_for_each_block(int* mutex) {
  if (threadIdx.x == 0)
    while (atomicCAS(mutex, 0, 1) != 0) {
    }
  __syncthreads();
}

__device__ void lock_free(int* peak, int* done, int value) {
  int seen = *peak, assumed;
  do {
    assumed = seen;
    seen = atomicCAS(peak, assumed, max(assumed, value));
  } while (seen != assumed);
  while (true) {
    atomicExch(done, 1);
    if (++value > 9) break;
  }
}

#define EMPTY (-1)

__device__ void insert(int* keys, int slot, int key) {
  while (atomicCAS(&keys[slot], EMPTY, key) != EMPTY) ++slot;
}

void wait_on_the_host(volatile int* ready) {
  while (!*ready) {
  }
}
