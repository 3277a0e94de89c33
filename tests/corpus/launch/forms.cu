#include <cstdio>

template <int A, int B> struct Sum { static constexpr int value = A + B; };
template <typename T, int N> __global__ void add(T* total) { atomicAdd(total, N); }
__device__ int ticks;
__global__ void tick() { atomicAdd(&ticks, 1); }
__global__ void collect(int* total, int extra = 1000) { *total += ticks + extra; }
struct Table { void (*kernels[1])(); };
void (*pick(int))() { return tick; }

#define RUN(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)
#define ADD_FIVE add<int, 5>

int main() {
  int* total;
  cudaMallocManaged(&total, sizeof(int));
  *total = 0;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  Table table = {{tick}};

  tick<<<1, 1>>>();
  ::tick <<< 1, 1, 0 >>> ();
  table.kernels[0]<<<1, 1, 0, stream>>>();
  (*table.kernels[0])<<<{1, 1}, 1>>>();
  if (total) pick(0)<<<1, 1>>>(); else (tick)<<<1, 1>>>();
  add<int, 2><<<1, Sum<1, 2>::value, Sum<0, 0>::value>>>(total);
  add<int, 1> << <1, 1 >> > (total);
  tick  // the kernel
      <<<1,  /* blocks */
         1>>>  // no arguments
      ();
  tick
      <<<1, 1>>>();
  switch (*total * 0) { case 0: RUN(ADD_FIVE, total); }
#ifdef NEVER
  add<int, 9><<<blocks + 1, threads>>>(
      total);
#endif
  collect<<<1, 1>>>(total);
  cudaDeviceSynchronize();
  puts(*total == 1000 + 7 + 6 + 1 + 5 ? "PASS" : "FAIL");
}
