#include <cstdio>

// A scan and a sum that trust a warp to run in step, in memory that is not volatile.
__global__ void scan_and_sum(int* out) {
  __shared__ int sums[160], totals[128];
  const int tx = threadIdx.x, at = tx / 32 * 48 + 16 + tx % 32;
  sums[at - 16] = 0;
  __syncthreads();
  sums[at] = 1;
  for (int step = 1; step < 32; step *= 2) sums[at] += sums[at - step];  // expect: WARP_SYNCHRONOUS
  totals[tx] = sums[at];
  if (tx % 32 < 16) totals[tx] += totals[tx + 16];  // expect: WARP_SYNCHRONOUS
  const int& partner = totals[tx ^ 8];
  out[tx] = partner;
}

struct Mutex {
  int state;
  __device__ void lock() {
    while (atomicCAS(&state, 0, 1) != 0) {  // expect: SPIN_WAIT
    }
  }
  __device__ void unlock() { atomicExch(&state, 0); }
};

__global__ void count(Mutex* mutex, int* locks, volatile int* counts, int* tickets) {
  mutex->lock();
  const int ticket = counts[0];
  counts[0] = ticket + 1;
  __threadfence();
  mutex->unlock();
  tickets[ticket] = 1;

  if (threadIdx.x % 32 == 0) {
    while (atomicExch(&locks[0], 1));  // expect: SPIN_WAIT
    counts[1] = counts[1] + 1;
    __threadfence();
    locks[0] = 0;
  }

  bool done = false;
  while (!done) {
    if (atomicCAS(locks + 1, 0, 1) == 0) {  // expect: SPIN_WAIT
      counts[2] = counts[2] + 1;
      done = true;
      atomicExch(locks + 1, 0);
    }
  }
}

int main() {
  int* data = nullptr;
  cudaMallocManaged(&data, 256 * sizeof(int));
  scan_and_sum<<<1, 64>>>(data);
  cudaDeviceSynchronize();
  bool ok = true;
  for (int i = 0; i < 64; ++i) {
    const int lane = (i ^ 8) % 32;
    ok = ok && data[i] == (lane < 16 ? 2 * lane + 18 : lane + 1);
  }

  cudaMemset(data, 0, 256 * sizeof(int));
  count<<<2, 96>>>(reinterpret_cast<Mutex*>(data), data + 1, data + 3, data + 6);
  cudaDeviceSynchronize();
  ok = ok && data[3] == 192 && data[4] == 6 && data[5] == 192;
  for (int i = 0; i < 192; ++i) ok = ok && data[6 + i] == 1;
  puts(ok ? "PASS" : "FAIL");
  return !ok;
}
