from pathlib import Path

import pytest
from astport.semantics.platforms import Platforms
from astport.semantics.setting import Target
from astport.semantics.warp_width import native_evidence

import astport
from astport.model.options import Options
from astport.target.catalog import Catalog
from astport.text import Source


def evidence(text, amd_macros=()):
    source = Source(Path("a.cu"), text.encode())
    span = native_evidence(Platforms(source, Target(Options(), Catalog.load(), amd_macros)))
    return span and text[span.start : span.end]


def on_amd(code, condition="defined(__HIP_PLATFORM_AMD__)"):
    return f"int f(int v) {{\n#if {condition}\n{code}\n#endif\n}}\n"


@pytest.mark.parametrize(
    ("code", "word"),
    [
        ("return v % warpSize;", "warpSize"),
        ("#define WARP_SIZE (64)", "WARP_SIZE"),
        ("constexpr int kThreadsPerWarp{64};", "kThreadsPerWarp"),
        ("int wave_size() {\n#ifdef __GFX9__\nreturn 64;\n#else\nreturn 32;\n#endif\n}", "64"),
        ("int wave_size() { return 64; }", "wave_size"),
        ("return __popcll(__ballot(v));", "__ballot"),
        ("return __shfl(v, 0);", "__shfl"),
        ("return __shfl_down(v, 1, 64);", "__shfl_down"),
        ("v += __shfl_xor(v, 32);", "__shfl_xor"),
        ("for (int step = 32; step; step /= 2) v += __shfl_down(v, step);", "__shfl_down"),
    ],
)
def test_an_amd_branch_at_the_hardwares_width_is_evidence(code, word):
    assert evidence(on_amd(code)) == word
    assert evidence(on_amd(code, "!defined(__HIP_PLATFORM_AMD__)")) is None
    assert evidence(code) is None


@pytest.mark.parametrize(
    "code",
    [
        "#define WARP_SIZE 32",
        "constexpr int kBlockSize = 64;",
        "return __shfl(v, 0, 32);",
        "for (int step = 16; step; step /= 2) v += __shfl_xor(v, step);",
        "return __ballot(v) >> (__lane_id() & 32);",
    ],
)
def test_an_amd_branch_that_suits_32_lanes_is_none(code):
    assert evidence(on_amd(code)) is None


def test_pytorchs_width_counts_anywhere():
    assert evidence("int lane = threadIdx.x % C10_WARP_SIZE;") == "C10_WARP_SIZE"
    assert evidence("dim3 block(at::cuda::warp_size());") == "warp_size"


def test_a_projects_switch_counts_only_if_the_port_defines_it():
    text = on_amd("#define WARP_SIZE 64", "defined(USE_ROCM)")
    assert evidence(text) is None
    assert evidence(text, amd_macros=(b"USE_ROCM",)) == "WARP_SIZE"


def test_a_header_that_both_kinds_of_unit_share_is_rewritten_once(tmp_path):
    (tmp_path / "lane.cuh").write_text("inline __device__ int lane() { return threadIdx.x % warpSize; }\n")
    (tmp_path / "plain.cu").write_text('#include "lane.cuh"\n')
    (tmp_path / "wide.cu").write_text('#include "lane.cuh"\n' + on_amd("#define WARP_SIZE 64"))
    ports = {file.source.name: file.ported for file in astport.plan(tmp_path, out=tmp_path / "out").files}
    assert b"astport::warp_size" in ports["lane.cuh"]
    assert [name for name, text in ports.items() if b"ASTPORT_NATIVE_WARP" in text] == ["wide.cu"]


def test_forcing_32_lanes_on_such_a_unit_is_reported(tmp_path):
    (tmp_path / "wide.cu").write_text(on_amd("#define WARP_SIZE 64"))
    plan = astport.plan(tmp_path, out=tmp_path / "out", warp="32")
    assert [(finding.code, finding.line) for finding in plan.findings] == [("MIXED_WARP_WIDTHS", 3)]


def test_c_code_gets_a_finding_and_no_cxx(tmp_path):
    source = tmp_path / "host.c"
    source.write_text("#include <cuda_runtime.h>\nint f(struct cudaDeviceProp* p) { return p->warpSize; }\n")
    plan = astport.plan(source, out=tmp_path / "out")
    assert [finding.code for finding in plan.findings] == ["MIXED_WARP_WIDTHS"]
    assert b"astport::" not in plan.files[0].ported


def test_host_code_follows_kernels_that_are_all_native(tmp_path):
    (tmp_path / "wide.cu").write_text(on_amd("#define WARP_SIZE 64"))
    (tmp_path / "host.cpp").write_text(
        "#include <cuda_runtime.h>\nint f(cudaDeviceProp p) { return p.warpSize; }\n"
    )
    host, _ = astport.plan(tmp_path, out=tmp_path / "out").files
    assert host.ported.endswith(b"{ return p.warpSize; }\n")
