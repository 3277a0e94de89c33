#include <cstdio>

struct Counter {
  int start;
  __device__ Counter();
  __device__ int lane() const;
  __host__ __device__ int twice() const;
  int host_only() const;
};
Counter::Counter() : start(threadIdx.x + 1) {}
int Counter::lane() const { return start + threadIdx.x; }
inline int Counter::twice() const { return 2 * start; }
int Counter::host_only() const { return start; }

template <class T> struct Cell { __device__ T read(); };
template <class T>
T Cell<T>::read() { return threadIdx.x + 1; }
template <> char Cell<char>::read() { return threadIdx.x + 2; }

// clang would take each pair for two functions.
__device__ int silent(int x);
int silent(int x) { return x + 1; }
int widened(int x);
__host__ __device__ int widened(int x) { return x + 2; }

template <class T> __device__ T pick(T x) { return x; }
template <> int pick<int>(int x) { return x + threadIdx.x + 1; }
#define INSTANTIATE(T) template T pick<T>(T);
INSTANTIATE(float)

template <class T> __global__ void run(T*) {}
template <> void run<int>(int* out) {
  const Counter counter;
  *out = counter.lane() + counter.twice() + Cell<int>().read() + Cell<char>().read() + silent(1) + widened(1) + pick(1);
}

int main() {
  int* out = nullptr;
  cudaMallocManaged(&out, sizeof(int));
  run<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  puts(*out == 13 && silent(1) + widened(1) == 5 ? "PASS" : "FAIL");
}
