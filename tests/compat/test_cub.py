"""The device-wide calls that answer differently on ROCm. Whole sorts and scans are too slow to build."""

import re

from support.hip import needs_hip, simulate

import astport

PROGRAM = """
#include <cstdio>
#include <cub/cub.cuh>

using Sort = cub::DeviceRadixSort;

#ifdef __HIP_PLATFORM_AMD__
struct Pair { unsigned high, low; };
struct Open {
  auto operator()(Pair& key) const { return rocprim::tuple<unsigned&, unsigned&>(key.high, key.low); }
};
#endif

int main() {
  float* halves = nullptr;
  int* ints = nullptr;
  char* scratch = nullptr;
  size_t bytes = 1 << 16;
  cudaMallocManaged(&halves, 10 * sizeof(float));
  cudaMallocManaged(&ints, 3 * sizeof(int));
  cudaMallocManaged(&scratch, bytes);
  for (int i = 0; i < 10; ++i) halves[i] = 0.5f;
  ints[0] = 0, ints[1] = 10;
  cub::DeviceSegmentedReduce::Sum(scratch, bytes, halves, ints + 2, 1, ints, ints + 1);
  cudaDeviceSynchronize();
  printf("%d", ints[2]);
#ifdef __HIP_PLATFORM_AMD__
  const rocprim::detail::radix_merge_compare<false, true, long> is_less(60, 4);
  printf(" %d%d%d", is_less(1l << 60, 2l << 60), is_less(-1, 0), is_less(1, 2));
  const rocprim::detail::radix_merge_compare<true, true, Pair, Open> is_more(40, 4, {});
  printf(" %d%d", is_more({0x200, 0}, {0x100, 9}), is_more({0x101, 9}, {0x100, 0}));
#endif
}
"""
WITHOUT_A_RUN = """
#include <cub/cub.cuh>
#include <thrust/functional.h>
#include <thrust/reduce.h>

long long calls(void* scratch, size_t bytes, int* ints, float* floats, int last) {
  cub::DeviceScan::ExclusiveScan(scratch, bytes, ints, ints, thrust::plus<>(), 0, 10);
  cub::DeviceScan::ExclusiveScan(scratch, bytes, floats, floats, thrust::plus<>(), 0, 10);
  cub::DeviceSegmentedRadixSort::SortKeys(scratch, bytes, floats, floats + 10, 10, 1, ints, ints + 1, 16, 32);
  cub::DeviceRadixSort::SortKeys(scratch, bytes, floats, floats + 10, 10, 0, sizeof(float) * 8);
  cub::DeviceRadixSort::SortKeys(scratch, bytes, floats, floats + 10, 10, 16, last);
  thrust::reduce(ints, ints + 2, 0ll, thrust::plus<>());
  return thrust::reduce(ints, ints, 0, thrust::plus<>());
}
"""


@needs_hip
def test_sums_keep_their_type_and_sorts_their_last_bits(tmp_path):
    (tmp_path / "a.cu").write_text(PROGRAM)
    plan = astport.translate(tmp_path / "a.cu", out=tmp_path / "out").plan
    assert simulate(plan.files[0].output) == "5 110 10"


def test_only_calls_that_differ_are_touched(tmp_path):
    (tmp_path / "a.cu").write_text(WITHOUT_A_RUN)
    plan = astport.plan(tmp_path / "a.cu", out=tmp_path / "out")
    ported = plan.files[0].ported.decode()
    assert re.findall(r"(\w+)::DeviceScan", ported) == ["hipcub", "astport"]
    assert re.findall(r"(\w+)::DeviceRadixSort", ported) == ["hipcub", "astport"]
    assert ported.count("astport::widened") == ported.count("0ll, astport::widened<long long>(") == 1
    assert [(finding.code, finding.line) for finding in plan.findings] == [("HIP_UNSUPPORTED", 9)]
