#include <hip/hip_runtime.h>
#include <hipcub/hipcub.hpp>
#include "astport_compat/libraries/cub_utilities.h"
#include <thrust/system/hip/error.h>
#include <thrust/system/hip/execution_policy.h>
#include <thrust/system_error.h>
#include <thrust/transform.h>

#if THRUST_DEVICE_SYSTEM != THRUST_DEVICE_SYSTEM_HIP
#error "Thrust must run on the GPU"
#endif

namespace blocks = hipcub;
namespace gpu = thrust::hip;
using namespace hipcub;

template <class T> __global__ void peaks(T* values) {
  using Scan = BlockScan<T, 128, blocks::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage scratch;
  Scan(scratch).InclusiveScan(values[0], values[1], ::astport::maximum<>{});
  values[2] = hipcub::Min{}(values[0], astport::minimum<T>{}(values[1], 0));
}

void run(float* values, int count, hipStream_t stream) {
  size_t bytes = 0;
  ASTPORT_CUB_DEBUG_EXIT(DeviceReduce::Sum(nullptr, bytes, values, values, count, stream));
  hipLaunchKernelGGL(peaks, dim3(1), dim3(128), 0, 0, values);
  const auto twice = astport::proclaim_return_type<float>([] __device__(float x) { return 2 * x; });
  thrust::transform(gpu::par_nosync.on(stream), values, values + count, values, twice);
  thrust::hip_rocprim::throw_on_error(hipGetLastError(), "transform");
  throw thrust::system_error(hipErrorInvalidValue, thrust::hip_category());
}
