"""ATen's warp helpers agree with `warpSize` and with CUDA's own shuffles."""

from support.hip import needs_hip, simulate
from support.trees import make_tree

import astport

# Only declarations: the program links if the port calls none of them.
ATEN = """
#define C10_WARP_SIZE 64
template <class T> __device__ T WARP_SHFL(T, int, int width = 0, unsigned mask = 0);
template <class T> __device__ T WARP_SHFL_XOR(T, int, int width = 0, unsigned mask = 0);
__device__ unsigned WARP_BALLOT(int);
namespace at::cuda {
int warp_size();
__device__ int getLaneId();
__device__ unsigned getLaneMaskLt();
}
namespace at::native::cuda_utils {
struct Block2D;
template <class T> __device__ T WarpReduceMax(T);
template <class T, class B = void> __device__ T BlockReduceSum(T, T*);
}
"""
EXTENSION = """
#include <cstdio>
#include <ATen/helpers.h>

namespace at::native {
__global__ void check(int* right) {
  __shared__ float sums[96 / C10_WARP_SIZE];
  const int thread = threadIdx.y * blockDim.x + threadIdx.x, warp = thread / warpSize, lane = thread & 31;
  const float sum = cuda_utils::BlockReduceSum<float, cuda_utils::Block2D>(thread, sums);
  const int most = at::native::cuda_utils::WarpReduceMax(thread), first = WARP_SHFL(thread, 0);
  const int below = __popc(WARP_BALLOT(lane % 2 && warp == 1) & at::cuda::getLaneMaskLt());
  const bool is_paired = WARP_SHFL_XOR(thread, 16) == __shfl_xor_sync(~0u, thread, 16);
  atomicAdd(right, (thread || sum == 4560) && (lane || most == thread + 31) && first == 32 * warp &&
                   is_paired && below == (warp == 1 ? at::cuda::getLaneId() / 2 : 0));
}
}

int main() {
  int* right = nullptr;
  cudaMallocManaged(&right, sizeof(int));
  *right = 0;
  const int warp_size = at::cuda::warp_size();
  at::native::check<<<1, dim3(warp_size / 2, 6)>>>(right);
  cudaDeviceSynchronize();
  printf("%d", *right);
}
"""


def test_code_with_no_ast_keeps_names_that_only_look_like_helpers(tmp_path):
    macros = "#define LANE(t) (t % warp_size)\n#define SUM(x) BlockReduce(storage).Sum(x)\n"
    (tmp_path / "op.cu").write_text(macros + "#define FIRST(x) WARP_SHFL(x, at::cuda::warp_size() - 1)\n")
    ported = (
        astport.plan(tmp_path / "op.cu", out=tmp_path / "out", profile="pytorch").files[0].ported.decode()
    )
    assert macros in ported
    assert "astport::WARP_SHFL(x, astport::device_warp_size() - 1)" in ported


@needs_hip
def test_helpers_work_on_32_lanes(tmp_path):
    make_tree(tmp_path, {"torch/ATen/helpers.h": ATEN, "csrc/op.cu": EXTENSION})
    flags = ["-isystem", str(tmp_path / "torch")]
    plan = astport.translate(tmp_path / "csrc", out=tmp_path / "out", profile="pytorch", flags=flags).plan
    assert not plan.findings
    assert simulate(plan.files[0].output, *flags) == "96"
