#include <hip/hip_runtime.h>
#include "astport_compat/device/launch_bounds.h"
#define THREADS 128
#define BOUNDS THREADS, 4
#define KERNEL(...) __global__ void __launch_bounds__(ASTPORT_FROM_CUDA_BOUNDS(__VA_ARGS__))

template <int Rows, int Columns>
struct Tile { static constexpr int threads = Rows * Columns; };
struct __align__(16) Settings { float scale; };

__device__ __noinline__ float scaled(const Settings& settings) { return settings.scale; }
__device__ int twice(int x) { return 2 * x; }

__global__ void __launch_bounds__(THREADS) plain() {}
__global__ void __launch_bounds__(THREADS, 1) one_block() {}
__global__ void __launch_bounds__(ASTPORT_FROM_CUDA_BOUNDS(256, 8)) full() {}
__global__ void __launch_bounds__(ASTPORT_FROM_CUDA_BOUNDS(BOUNDS)) from_a_macro() {}
KERNEL(64, 32) variadic() {}
__global__ void few_registers() {}

__device__ float staged() {
  alignas(alignof(float4)) __shared__ float tile[16];
  alignas(16) extern __shared__ float rest[];
  return tile[0] + rest[0];
}

template <int Rows>
__global__ void __launch_bounds__(ASTPORT_FROM_CUDA_BOUNDS(Tile<Rows, 32>::threads, 2))
    tiled(const Settings settings, float* out) { *out = scaled(settings); }
template __global__ void tiled<4>(const Settings, float*);

#ifdef __HIP_PLATFORM_AMD__
__global__ void __launch_bounds__(256, 2) tuned_for_amd() {}
#endif
#if defined(WITH_CLUSTERS)
__global__ void __launch_bounds__(ASTPORT_FROM_CUDA_BOUNDS(256, 2, 8)) clustered() {}
#endif
