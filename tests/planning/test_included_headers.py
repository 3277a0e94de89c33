import json

import pytest
from support.hip import RELEASE, needs_hip, simulate
from support.trees import make_tree

import astport

SEES_DRIVER = """#pragma once
#if defined(__cuda_cuda_h__) && CUDA_VERSION >= 11000
static const int kSeesDriver = 1;
#else
static const int kSeesDriver = 0;
#endif
"""


def port(folder, files, **settings):
    plan = astport.translate(make_tree(folder / "src", files), out=folder / "out", **settings).plan
    return plan, json.loads((folder / "out/compile_commands.json").read_text())


@needs_hip
def test_a_test_for_cuda_h_holds_in_the_units_that_include_it(tmp_path):
    files = {
        "sees.h": SEES_DRIVER,
        "with.cu": '#include <cuda.h>\n#include "sees.h"\nint with_driver() { return kSeesDriver; }\n',
        "main.cu": '#include <cstdio>\n#include "sees.h"\nint with_driver();\n'
        'int main() { printf("%d %d", with_driver(), kSeesDriver); }\n',
    }
    _, entries = port(tmp_path, files)
    assert simulate([tmp_path / "out" / each["file"] for each in entries]) == "1 0"


def test_string_h_is_added_only_where_no_header_brings_it(tmp_path):
    use = "inline int length(const char* s) { return strlen(s); }\n"
    files = {
        "common.h": "#include <cstring>\n",
        "served.cu": f'#include "common.h"\n{use}',
        "optional.cu": f'#ifdef EXTRA\n#include "common.h"\n#endif\n{use}',
    }
    plan, _ = port(tmp_path, files)
    assert [file.source.name for file in plan.files if b"<string.h>" in file.ported] == ["optional.cu"]


@pytest.mark.parametrize(
    ("text", "given", "ported"),
    [
        ("", "c++03", "c++11"),
        ("", "c++11", "c++11"),
        ("__device__ int f() { return __shfl_sync(~0u, 1, 0); }", "c++11", "c++14"),
        ("#include <cub/version.cuh>", "c++14", "c++17" if RELEASE >= "7" else "c++14"),
        ("#include <cub/version.cuh>", "c++20", "c++20"),
    ],
)
def test_the_standard_is_raised_as_far_as_needed(tmp_path, text, given, ported):
    _, [entry] = port(tmp_path, {"a.cu": f"{text}\n"}, flags=[f"-std={given}"])
    assert {f"-std={ported}", "-fno-strict-aliasing"} <= set(entry["arguments"])


@pytest.mark.parametrize(("release", "codes"), [("10.0", ["UNKNOWN_RELEASE"]), ("7.1", [])])
def test_an_unknown_release_gets_a_remark(tmp_path, release, codes):
    plan, _ = port(tmp_path, {"a.cu": "void f() { cudaFree(0); }\n"}, rocm=release)
    assert [each.code for each in plan.findings] == codes
    assert b"hipFree" in plan.files[0].ported
