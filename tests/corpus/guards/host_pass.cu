#include <cstdio>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ > 0
#define BOTH __host__ __device__
#define FAST __device__ __forceinline__
#define TABLE __constant__ const
#define ON_DEVICE 1
#else
#define BOTH
#define FAST inline
#define TABLE static const
#define ON_DEVICE 0
#endif

#ifdef __CUDA_ARCH__
#define RESIDENT __device__
#else
#define RESIDENT
#endif

RESIDENT int start = 10;
TABLE int table[] = {10, 20};
BOTH int side() { return table[ON_DEVICE]; }
FAST int two() { return 2; }

#ifdef __CUDA_ARCH__
template <typename T> __device__ T bits(T x) { return __popc(x); }
#else
template <typename T> T bits(T x) { return __builtin_popcount(x) + 100; }
#endif

#if __CUDA_ARCH__ >= 700
__host__ __device__
#endif
int three() { return 3; }

__global__ void kernel(int* out) { *out = side() + two() + bits(7) + three(); }

int main() {
  int* out;
  cudaMallocManaged(&out, sizeof(int));
  kernel<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  puts(*out == 28 && side() == start && three() == 3 ? "PASS" : "FAIL");
}
