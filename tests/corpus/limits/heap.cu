#include <cstdio>

struct alignas(64) Sieve {
  int limit = 40000;
  int factor[40000];
};

__device__ int primes_below(int bound) {
  Sieve sieve;  // expect: GPU_LIMIT
  if (reinterpret_cast<size_t>(&sieve) % 64 || bound > sieve.limit) return -1;
  int primes = 0;
  for (int i = 0; i < bound; ++i) sieve.factor[i] = 0;
  for (int i = 2; i < bound; ++i) {
    primes += !sieve.factor[i];
    for (int j = i; j < bound; j += i) sieve.factor[j] = i;
  }
  return primes;
}

__global__ void count(int* out) { out[threadIdx.x] = primes_below(100 + 900 * threadIdx.x); }

template <int Rows>
__global__ void measure(int* out) {
  double table[Rows][2];  // expect: GPU_LIMIT
  for (auto& row : table) row[1] = 1;
  *out = sizeof(table) * table[Rows - 1][1];
}

int main() {
  int* out = nullptr;
  cudaMallocManaged(&out, 4 * sizeof(int));
  count<<<1, 2>>>(out);
  measure<4><<<1, 1>>>(out + 2);
  measure<20000><<<1, 1>>>(out + 3);
  cudaDeviceSynchronize();
  const bool ok = out[0] == 25 && out[1] == 168 && out[2] == 64 && out[3] == 320000;
  puts(ok ? "PASS" : "FAIL");
  return !ok;
}
