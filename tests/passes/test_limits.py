import pytest

import astport

KERNELS = """#include <cuda_runtime.h>
__global__ void k(int* out) {}
__device__ int deep(int at) { int table[40000] = {}; return table[at]; }
__device__ void produce() { __threadfence(); __syncthreads(); }
"""
LAUNCH = "k<<<1, 1, bytes>>>(nullptr);"


@pytest.mark.parametrize(
    ("code", "arch", "severities"),
    [
        (f"void f() {{ int bytes = 98304; {LAUNCH} }}", "gfx942", ["blocker", "blocker"]),
        (f"void f() {{ int bytes = 98304; {LAUNCH} }}", "gfx950", ["blocker"]),
        (f"void f() {{ int bytes = 98304; {LAUNCH} }}", "gfx1100", ["blocker"]),
        (f"void f(bool b) {{ int bytes = 98304; if (b) {LAUNCH} }}", "gfx1100", ["review"]),
        (f"void cut(int&); void f() {{ int bytes = 98304; cut(bytes); {LAUNCH} }}", "gfx1100", ["review"]),
        (
            "__global__ void f() { if (threadIdx.x < 32) produce(); else produce(); }",
            "gfx950",
            ["blocker"] * 2,
        ),
        ("__global__ void f() { if (threadIdx.x < 32) produce(); else produce(); }", "gfx1100", ["review"]),
    ],
)
def test_a_finding_is_a_blocker_where_the_chosen_gpu_surely_fails(tmp_path, code, arch, severities):
    (tmp_path / "main.cu").write_text(KERNELS + code)
    plan = astport.plan(tmp_path / "main.cu", out=tmp_path / "port", arch=arch)
    assert [each.severity for each in plan.findings] == severities
