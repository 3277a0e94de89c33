#include <hip/hip_runtime.h>
#include <cstdio>

struct Counter {
  int start;
  __device__ Counter();
  __device__ int lane() const;
  __host__ __device__ int twice() const;
  int host_only() const;
};
__device__ Counter::Counter() : start(threadIdx.x + 1) {}
__device__ int Counter::lane() const { return start + threadIdx.x; }
__host__ __device__ inline int Counter::twice() const { return 2 * start; }
int Counter::host_only() const { return start; }

template <class T> struct Cell { __device__ T read(); };
template <class T>
__device__ T Cell<T>::read() { return threadIdx.x + 1; }
template <> __device__ char Cell<char>::read() { return threadIdx.x + 2; }

// clang would take each pair for two functions.
__host__ __device__ int silent(int x);
__host__ __device__ int silent(int x) { return x + 1; }
__host__ __device__ int widened(int x);
__host__ __device__ int widened(int x) { return x + 2; }

template <class T> __device__ T pick(T x) { return x; }
template <> __device__ int pick<int>(int x) { return x + threadIdx.x + 1; }
#define INSTANTIATE(T) template __device__ T pick<T>(T);
INSTANTIATE(float)

template <class T> __global__ void run(T*) {}
template <> __global__ void run<int>(int* out) {
  const Counter counter;
  *out = counter.lane() + counter.twice() + Cell<int>().read() + Cell<char>().read() + silent(1) + widened(1) + pick(1);
}

int main() {
  int* out = nullptr;
  hipMallocManaged(&out, sizeof(int));
  hipLaunchKernelGGL(run, dim3(1), dim3(1), 0, 0, out);
  hipDeviceSynchronize();
  puts(*out == 13 && silent(1) + widened(1) == 5 ? "PASS" : "FAIL");
}
