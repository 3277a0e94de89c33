#define THREADS 128
#define BOUNDS THREADS, 4
#define KERNEL(...) __global__ void __launch_bounds__(__VA_ARGS__)

template <int Rows, int Columns>
struct Tile { static constexpr int threads = Rows * Columns; };
struct __builtin_align__(16) Settings { float scale; };

__device__ __noinline__ float scaled(const Settings& settings) { return settings.scale; }
__nv_pure__ __device__ int twice(int x) { return 2 * x; }

__global__ void __launch_bounds__(THREADS) plain() {}
__global__ void __launch_bounds__(THREADS, 1) one_block() {}
__global__ void __launch_bounds__(256, 8) full() {}
__global__ void __launch_bounds__(BOUNDS) from_a_macro() {}
KERNEL(64, 32) variadic() {}
__global__ void __maxnreg__(64) few_registers() {}

__device__ float staged() {
  __shared__ alignas(alignof(float4)) float tile[16];
  extern __shared__ alignas(16) float rest[];
  return tile[0] + rest[0];
}

template <int Rows>
__global__ void __launch_bounds__(Tile<Rows, 32>::threads, 2)
    tiled(const __grid_constant__ Settings settings, float* out) { *out = scaled(settings); }
template __global__ void tiled<4>(const __grid_constant__ Settings, float*);

#ifdef __HIP_PLATFORM_AMD__
__global__ void __launch_bounds__(256, 2) tuned_for_amd() {}
#endif
#if defined(WITH_CLUSTERS)
__global__ void __launch_bounds__(256, 2, 8) clustered() {}
#endif
