#include <cstdio>
#include <cstring>

// Different names: the code needs nvcc's.
#ifdef __CUDACC__
#define CUDA_OK(call) ((call) == cudaSuccess)
#endif
#ifdef __HIPCC__
#define HIP_OK(call) ((call) == hipSuccess)
#endif

// One name: hipcc's block stands in, though they are not neighbours.
#ifdef __CUDACC__
__device__ int seven() { return __popc(127); }
#endif
constexpr int kSeven = 7;
#ifdef __HIPCC__
__device__ int seven() { return kSeven; }
#endif

#if defined(__CUDACC__)
#define WITH_NVCC 1
#elif defined(__HIPCC__)
#define WITH_HIPCC 1
#endif

#if WITH_NVCC || WITH_HIPCC
#define KERNEL __global__
#endif

#if WITH_NVCC
KERNEL void store(int* out) {
  const int value = seven();
  std::memcpy(out, &value, sizeof value);
}
#endif

int main() {
  int* out;
  cudaMallocManaged(&out, sizeof(int));
  store<<<1, 1>>>(out);
  puts(CUDA_OK(cudaDeviceSynchronize()) && *out == 7 ? "PASS" : "FAIL");
}
