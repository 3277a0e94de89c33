#include <cub/block/block_scan.cuh>
#include <cub/device/device_reduce.cuh>
#include <cuda/functional>
#include <thrust/system/cuda/error.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>
#include <thrust/transform.h>

#if THRUST_DEVICE_SYSTEM != THRUST_DEVICE_SYSTEM_CUDA
#error "Thrust must run on the GPU"
#endif

namespace blocks = cub;
namespace gpu = thrust::cuda;
using namespace cub;

template <class T> __global__ void peaks(T* values) {
  using Scan = BlockScan<T, 128, blocks::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage scratch;
  Scan(scratch).InclusiveScan(values[0], values[1], ::cuda::maximum<>{});
  values[2] = cub::Min{}(values[0], cuda::minimum<T>{}(values[1], 0));
}

void run(float* values, int count, cudaStream_t stream) {
  size_t bytes = 0;
  CubDebugExit(DeviceReduce::Sum(nullptr, bytes, values, values, count, stream));
  peaks<<<1, 128>>>(values);
  const auto twice = cuda::proclaim_return_type<float>([] __device__(float x) { return 2 * x; });
  thrust::transform(gpu::par_nosync.on(stream), values, values + count, values, twice);
  thrust::cuda_cub::throw_on_error(cudaGetLastError(), "transform");
  throw thrust::system_error(cudaErrorInvalidValue, thrust::cuda_category());
}
