from pathlib import Path

import pytest

import astport
from astport.model import Fix, Span, replace
from astport.passes.engine import settle
from astport.text.source import Lines

STATEMENTS = {
    "names": "cudaFree(p);",
    "launch": "k<<<1, 1>>>(p);",
    "dim3": "k<<<n, 1>>>(p);",
    "signatures": "cudaEvent_t e; cudaEventCreate(&e, 1);",
    "statuses": "switch (cudaGetLastError()) { case cudaErrorStubLibrary: break; default: break; }",
    "vectors": "float4 v = {1, 2};",
    "addresses": "CUdeviceptr a = 0; n = a + 4;",
    "dialect": "register int r = cudaFree(p);",
    "warp": "cudaDeviceProp d; n = d.warpSize;",
    "attributes": "__builtin_align__(8) char c[8];",
    "ptx": 'asm("mov.u32 %0, %%laneid;" : "=r"(n));',
}


@pytest.mark.parametrize("pass_name", STATEMENTS)
@pytest.mark.parametrize("is_live", [True, False])
def test_a_fix_is_typed_only_where_there_is_an_ast(tmp_path, pass_name, is_live):
    space = "__device__ " if pass_name == "ptx" else ""
    head = f"#include <cuda.h>\n__global__ void k(int*);\n{space}void f(int* p, int n) {{\n#if {is_live:d}\n"
    (tmp_path / "a.cu").write_text(f"{head}{STATEMENTS[pass_name]}\n#endif\n}}\n")
    (file,) = astport.plan(tmp_path / "a.cu", out=tmp_path / "out").files
    assert {fix.typed for fix in file.fixes if fix.pass_name == pass_name} == {is_live}


def test_a_fix_that_overlaps_an_earlier_one_loses_whole_and_is_reported():
    first = Fix("one", (replace(Span(0, 4), b"a"),), pass_name="launch")
    second = Fix("two", (replace(Span(2, 6), b"b"), replace(Span(8, 9), b"c")), pass_name="names")
    kept, (finding,) = settle(Lines(Path("a.cu"), b"0123456789"), [first, second])
    assert kept == [first]
    assert (finding.code, finding.message) == ("EDIT_CONFLICT", "`names` (two) gave way to `launch` (one)")


def test_text_whose_instances_disagree_is_reported_and_stays(tmp_path):
    (tmp_path / "free.h").write_text("inline void release(void* p) { cudaFree(p); }\n")
    (tmp_path / "a.cu").write_text('#include "free.h"\n')
    (tmp_path / "b.cpp").write_text('void cudaFree(void*) {}\n#include "free.h"\n')
    plan = astport.plan(tmp_path, out=tmp_path / "out")
    assert [(each.code, each.path.name) for each in plan.findings] == [("MIXED_MEANING", "free.h")]
    assert b"cudaFree" in next(file for file in plan.files if file.source.name == "free.h").ported


def test_a_source_ported_in_place_follows_the_compat_headers_to_their_folders(tmp_path):
    code = "__device__ int size() { return astport::warp_size; }\n"
    (tmp_path / "a.cu").write_text(
        f'#include <hip/hip_runtime.h>\n#include "astport_compat/warp_size.h"\n{code}'
    )
    (tmp_path / "astport_compat").mkdir()
    (tmp_path / "astport_compat/warp_size.h").write_text("#define WAVEFRONT __AMDGCN_WAVEFRONT_SIZE\n")
    plan = astport.plan(tmp_path, layout="in-place")
    assert b"ASTPORT_NATIVE_WARP" not in plan.files[0].ported
    assert b'#include "astport_compat/warp/size.h"\n' in plan.files[0].ported
    assert tmp_path / "astport_compat/warp/size.h" in plan.generated
