import subprocess

import pytest
from support.hip import CLANG, ROCM, needs_hip, simulate

import astport

WIDE = "return v % warpSize;"
BOTH_WIDTHS = "#ifdef __HIP_PLATFORM_AMD__\n{}\n#else\n{}\n#endif\n"


@pytest.fixture
def is_native(tmp_path):
    def plan(text, **settings):
        (tmp_path / "a.cu").write_text(
            text + "__device__ int first(int v) { return __shfl_sync(~0u, v, 0); }\n"
        )
        (file,) = astport.plan(tmp_path / "a.cu", out=tmp_path / "out", **settings).files
        return b"#define ASTPORT_NATIVE_WARP" in file.ported

    return plan


def on_amd(code, condition="defined(__HIP_PLATFORM_AMD__)"):
    return f"__device__ int f(int v) {{\n#if {condition}\n{code}\n#endif\nreturn v;\n}}\n"


@pytest.mark.parametrize(
    "code",
    [
        WIDE,
        "constexpr int n{64}; return __shfl_xor(v, 1, n);",
        "return __popcll(__ballot(v));",
        "return __shfl(v, 0);",
        "return __shfl_down(v, 1, 64);",
        "v += __shfl_xor(v, 32);",
        "for (int step = 32; step; step /= 2) v += __shfl_down(v, step);",
    ],
)
def test_an_amd_branch_at_the_hardwares_width_is_evidence(is_native, code):
    assert is_native(on_amd(code))
    assert not is_native(on_amd(code, "!defined(__HIP_PLATFORM_AMD__)"))


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        ("#define N ({})", "N"),
        ("constexpr int n{{{}}};", "n"),
        ("__device__ int n() {{ return {}; }}", "n()"),
    ],
)
def test_a_constant_64_counts_by_its_use_and_not_by_its_name(is_native, definition, use):
    head = BOTH_WIDTHS.format(definition.format(64), definition.format(32))
    assert is_native(f"{head}__device__ int f() {{ return threadIdx.x % {use}; }}\n")
    assert not is_native(f"{head}__device__ int f(int v) {{ return v * {use}; }}\n")


@pytest.mark.parametrize(
    "on_amd_alone",
    [
        "#ifdef __GFX9__\n#define N 64\n#else\n#define N 32\n#endif",
        "#define N 64\n#define DOWN(v, n) __shfl_down(v, n)",
    ],
)
def test_64_for_32_is_a_width_by_the_gpus_family_or_beside_a_bare_shuffle(is_native, on_amd_alone):
    assert is_native(BOTH_WIDTHS.format(on_amd_alone, "#define N 32") + "__device__ int sums[1024 / N];\n")


@pytest.mark.parametrize(
    "code",
    [
        "#define WARP_SIZE 32",
        "constexpr int kWarpSize = 64;",
        "return __shfl(v, 0, 32);",
        "for (int step = 16; step; step /= 2) v += __shfl_xor(v, step);",
        "return __ballot(v) >> (__lane_id() & 32);",
    ],
)
def test_an_amd_branch_that_suits_32_lanes_is_none(is_native, code):
    assert not is_native(on_amd(code))


SIZED_FOR_AMD = on_amd("v = 256;", "defined(USE_ROCM)")


@pytest.mark.parametrize("helper", ["C10_WARP_SIZE", "at::cuda::warp_size()", "WARP_SHFL(1, 0)"])
def test_pytorchs_helpers_keep_the_hardwares_width_beside_code_that_is_sized_for_it(is_native, helper):
    text = f"__device__ int lane() {{ int warp_size = {helper}; return threadIdx.x % warp_size; }}\n"
    assert is_native(text + SIZED_FOR_AMD, profile="pytorch")
    assert is_native(on_amd(f"v = {helper};", "defined(USE_ROCM)"), profile="pytorch")
    assert not is_native(text + on_amd("v = 1;", "defined(USE_ROCM)"), profile="pytorch")


@pytest.mark.parametrize(
    "own", ["#define C10_WARP_SIZE 32", "constexpr int C10_WARP_SIZE = 32;"], ids=["macro", "constant"]
)
def test_a_files_own_name_is_not_pytorchs_helper(is_native, own):
    text = f"{own}\n__device__ int lane() {{ return threadIdx.x % C10_WARP_SIZE; }}\n"
    assert not is_native(text + SIZED_FOR_AMD, profile="pytorch")


def test_a_projects_switch_counts_only_if_the_port_defines_it(is_native):
    text = on_amd(WIDE, "defined(USE_ROCM)")
    assert not is_native(text)
    assert is_native(text, profile="pytorch")


def test_a_header_that_both_kinds_of_unit_share_is_rewritten_once(tmp_path):
    (tmp_path / "lane.cuh").write_text("inline __device__ int lane() { return threadIdx.x % warpSize; }\n")
    (tmp_path / "plain.cu").write_text('#include "lane.cuh"\n')
    (tmp_path / "wide.cu").write_text('#include "lane.cuh"\n' + on_amd(WIDE))
    ports = {file.source.name: file.ported for file in astport.plan(tmp_path, out=tmp_path / "out").files}
    assert b"astport::warp_size" in ports["lane.cuh"]
    assert [name for name, text in ports.items() if b"ASTPORT_NATIVE_WARP" in text] == ["wide.cu"]


def test_forcing_32_lanes_on_such_a_unit_is_reported(tmp_path):
    (tmp_path / "wide.cu").write_text(on_amd(WIDE))
    plan = astport.plan(tmp_path, out=tmp_path / "out", warp="32")
    assert [(finding.code, finding.line) for finding in plan.findings] == [("MIXED_WARP_WIDTHS", 3)]


@needs_hip
def test_c_code_reads_32_too(tmp_path):
    source = tmp_path / "host.c"
    source.write_text(
        "#include <stdio.h>\n#include <cuda_runtime.h>\n"
        "int main(void) {\n  struct cudaDeviceProp p;\n  int asked = 0;\n  cudaGetDeviceProperties(&p, 0);\n"
        "  cudaDeviceGetAttribute(&asked, cudaDevAttrWarpSize, 0);\n"
        '  printf("%d %d", p.warpSize, asked);\n}\n'
    )
    plan = astport.translate(source, out=tmp_path / "out").plan
    assert not plan.findings
    as_c = ["-x", "c", "-D__HIP_PLATFORM_AMD__", "-fsyntax-only", f"-I{ROCM}/include"]
    subprocess.run([CLANG, *as_c, plan.files[0].output], check=True)
    assert simulate(plan.files[0].output) == "32 32"


def test_host_code_follows_kernels_that_are_all_native(tmp_path):
    (tmp_path / "wide.cu").write_text(on_amd(WIDE))
    (tmp_path / "host.cpp").write_text(
        "#include <cuda_runtime.h>\nint f(cudaDeviceProp p) { return p.warpSize; }\n"
    )
    host, _ = astport.plan(tmp_path, out=tmp_path / "out").files
    assert host.ported.endswith(b"{ return p.warpSize; }\n")


@pytest.mark.parametrize(("other", "follows"), [("*x = 1;", True), ("*x = __shfl_sync(~0u, *x, 0);", False)])
def test_a_query_follows_if_the_units_that_use_warps_are_native(tmp_path, other, follows):
    (tmp_path / "wide.cu").write_text(on_amd(WIDE))
    (tmp_path / "other.cu").write_text(f"__global__ void k(int* x) {{ {other} }}\n")
    (tmp_path / "query.cu").write_text("int f(cudaDeviceProp p) { return p.warpSize; }\n")
    ports = {file.source.name: file.ported for file in astport.plan(tmp_path, out=tmp_path / "out").files}
    assert (b"warp_width" not in ports["query.cu"]) == follows
    assert b"ASTPORT_NATIVE_WARP" not in ports["other.cu"]
