"""The drop-in keeps the contract of PyTorch's hipify."""

import inspect
import json
from pathlib import Path

import pytest
from support.extension import EXTENSION, as_jit, as_setup, relative
from support.trees import make_tree, snapshot

from astport import InputError
from astport.integrations.torch import MARKER, CurrentState, hipify, install

CUDA = "#include <cuda_runtime.h>\n"


def test_parameters_are_pytorchs_in_order():
    parameters = inspect.signature(hipify).parameters.values()
    assert " ".join(each.name for each in parameters if each.kind is not each.KEYWORD_ONLY) == (
        "project_directory show_detailed extensions header_extensions output_directory header_include_dirs "
        "includes extra_files out_of_place_only ignores show_progress hip_clang_launch is_pytorch_extension "
        "hipify_extra_files_only clean_ctx"
    )


def test_only_reached_files_get_results_and_copies(tmp_path):
    results = as_setup(make_tree(tmp_path, EXTENSION))
    assert relative(results, tmp_path) == {
        "csrc/op/bind.cpp": ("csrc/op/bind.cpp", "[skipped, no changes]"),
        "csrc/op/sum_cuda.cu": ("csrc/op/sum_hip.hip", "[ok]"),
        "csrc/op/local.h": ("csrc/op/local.h", "[skipped, no changes]"),
        "csrc/include/sum.cuh": ("csrc/include/sum_hip.cuh", "[ok]"),
        "csrc/include/step.inl": ("csrc/include/step_hip.inl", "[ok]"),
        "csrc/include/names.h": ("csrc/include/names.h", "[skipped, no changes]"),
    }
    result = results[str(tmp_path / "csrc/op/sum_cuda.cu")]
    assert result["hipified_path"] == result.hipified_path
    assert result.current_state is CurrentState.DONE
    text = Path(result.hipified_path).read_bytes()
    assert text.startswith(MARKER)
    assert b'#include "sum_hip.cuh"\n#include "local.h"' in text
    assert b"hipLaunchKernelGGL(k, dim3(1), dim3(kThreads), 0, 0, x)" in text
    assert not (tmp_path / "csrc/include/unused_hip.h").exists()


def test_the_whole_of_each_include_folder_by_default(tmp_path):
    make_tree(tmp_path, EXTENSION)
    first = relative(as_jit(tmp_path, tmp_path / "build"), tmp_path)
    assert first["csrc/include/unused.h"] == ("csrc/include/unused_hip.h", "[ok]")
    second = relative(as_jit(tmp_path, tmp_path / "build"), tmp_path)
    assert second["csrc/include/unused.h"] == ("csrc/include/unused_hip.h", "[skipped, already hipified]")
    assert second["csrc/include/unused_hip.h"] == (None, "[ignored, input is hipified output]")


@pytest.mark.parametrize(
    ("name", "text", "is_extension", "expected"),
    [
        ("a.cpp", CUDA, True, "a_hip.cpp"),
        ("THCBlas_CUDA.h", CUDA, True, "THHBlas_HIP.h"),
        ("cuda/a.cpp", "int a;\n", True, "hip/a.cpp"),
        ("a.cuh", "__global__ void k();\n", True, "a_hip.cuh"),
        ("a.cu", "int a;  // cudaMalloc\n", True, "a.cu"),
        ("a.cu", "float2 a;\n", True, "a.hip"),
        ("MANIFEST.in", "include cudaMalloc\n", True, "MANIFEST.in"),
        ("src/a.cpp", "int a;\n", False, "src/hip/a.cpp"),
        ("cuda/config.h.in", CUDA, False, "hip/config.h.in"),
        ("torch/a.cpp", CUDA, False, "torch/a.cpp"),
    ],
)
def test_file_names(tmp_path, name, text, is_extension, expected):
    project = make_tree(tmp_path / "project", {name: text, "build/b.cpp": CUDA})
    results = hipify(str(project), is_pytorch_extension=is_extension)
    out = tmp_path / "project_amd"
    assert {path: each.hipified_path for path, each in results.items()} == {
        str(out / name): str(out / expected)
    }
    assert b"cuda_runtime" not in (out / expected).read_bytes()
    assert snapshot(project).keys() == {name, "build/b.cpp"}


def test_a_header_that_is_left_out_is_named(tmp_path, capsys):
    results = as_setup(make_tree(tmp_path, EXTENSION), ignores=["*.inl"], show_progress=False)
    assert relative(results, tmp_path)["csrc/include/step.inl"] == (None, "[ignored, not to be hipified]")
    printed = capsys.readouterr()
    assert "step.inl` holds CUDA, but `includes` and `ignores` leave it out" in printed.err
    assert not printed.out


def test_a_copy_that_the_hip_branch_names_is_made(tmp_path):
    code = '#ifdef USE_ROCM\n#include "a_hip.h"\n#else\n#include "a.h"\n#endif\n'
    make_tree(tmp_path, {"main.cpp": code, "a.h": CUDA})
    for status in ("[ok]", "[skipped, already hipified]"):
        assert relative(as_setup(tmp_path, ["main.cpp"]), tmp_path)["a.h"] == ("a_hip.h", status)


def test_details_and_blockers_are_shown_each_time(tmp_path, capsys):
    code = "__global__ void k() {}\nvoid f() {\n  k<<<1, 1>>>();\n  cudaCtxResetPersistingL2Cache();\n}\n"
    make_tree(tmp_path, {"a.cu": code})
    for _ in range(2):
        as_setup(tmp_path, ["a.cu"], show_detailed=True)
        out, err = capsys.readouterr()
        assert f"{tmp_path}/a.cu -> {tmp_path}/a.hip [" in out
        assert "unsupported CUDA function calls: 1\ncudaCtxResetPersistingL2Cache\n" in out
        assert f"replaced kernel launches: 1\n  {tmp_path}/a.cu:3: k\n" in out
        assert f"{tmp_path}/a.cu:4: HIP_UNSUPPORTED" in err


def test_source_text_cannot_steer_the_terminal(tmp_path, capsys):
    as_setup(make_tree(tmp_path, EXTENSION | {"csrc/op/sum_cuda.cu": '#include "\x1b[2J.h"\n'}))
    printed = capsys.readouterr().err
    assert "2J.h" in printed and "\x1b" not in printed


def test_code_that_does_not_parse_is_ported_and_named(tmp_path, capsys):
    make_tree(tmp_path, {"a.cu": "int a[FROM_A_FLAG];\nvoid f() { cudaFree(a); }\n"})
    as_setup(tmp_path, ["a.cu"])
    assert b"hipFree(a)" in (tmp_path / "a.hip").read_bytes()
    assert "FROM_A_FLAG" in capsys.readouterr().err


def test_chevrons_stay_if_asked_and_settings_are_read(tmp_path):
    as_setup(make_tree(tmp_path, EXTENSION), hip_clang_launch=True)
    assert b"k<<<1, kThreads>>>(x)" in (tmp_path / "csrc/op/sum_hip.hip").read_bytes()
    as_setup(make_tree(tmp_path, {"astport.toml": 'dim3 = "minimal"'}))
    assert b"(k, 1, kThreads, 0, 0, x)" in (tmp_path / "csrc/op/sum_hip.hip").read_bytes()


def test_bytes_survive_and_the_marker_comes_first(tmp_path):
    root = make_tree(
        tmp_path / "a [b], c", {"a.cpp": b'\xef\xbb\xbf#include "b.h"\r\n// caf\xe9\r\n', "i/b.h": CUDA}
    )
    as_setup(root, ["a.cpp"], ["i"])
    assert (root / "a_hip.cpp").read_bytes() == MARKER + b'#include "b_hip.h"\r\n// caf\xe9\r\n'


def test_custom_maps(tmp_path):
    custom = {
        "lib/nv.h": "lib/amd.h",
        "nvlib_": "amdlib_",
        "cudaFree": "release",
        "ns::Queue": "cudaStream_t",
    }
    code = '#include <lib/nv.h>\nvoid f(ns::Queue q) { nvlib_run("nvlib_"); cudaFree(0); }  // nvlib_\n'
    make_tree(tmp_path, {"a.cpp": code, "map.json": json.dumps({"custom_map": custom})})
    as_setup(tmp_path, ["a.cpp"], custom_map_list=str(tmp_path / "map.json"))
    assert (tmp_path / "a_hip.cpp").read_bytes() == MARKER + (
        b'#include <lib/amd.h>\nvoid f(hipStream_t q) { amdlib_run("nvlib_"); release(0); }  // nvlib_\n'
    )


def test_wrong_calls_raise_and_write_nothing(tmp_path):
    make_tree(tmp_path, {"a_cuda.cu": CUDA, "a_hip.cu": CUDA, "map.json": "[]"})
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match="does not exist"):
        hipify(str(tmp_path / "gone"))
    with pytest.raises(InputError, match="no such file"):
        as_setup(tmp_path, ["gone.cu"])
    with pytest.raises(InputError, match="both be hipified"):
        as_setup(tmp_path, ["a_cuda.cu", "a_hip.cu"])
    with pytest.raises(InputError, match=r"map\.json: expected"):
        as_setup(tmp_path, ["a_cuda.cu"], custom_map_list=str(tmp_path / "map.json"))
    assert snapshot(tmp_path) == before


def test_torchs_headers_are_found_without_flags(tmp_path, stand_in_torch, capsys):
    code = """#include <ATen/ATen.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/headeronly/Half.h>
__global__ void k(int n) {}
c10::Half* half_data;
void f(at::Tensor t) { k<<<1, 1, 0, c10::cuda::getCurrentCUDAStream()>>>(t.numel()); }
"""
    before = snapshot(stand_in_torch)
    as_setup(make_tree(tmp_path, {"a.cu": code}), ["a.cu"], [str(stand_in_torch / "include")], includes=["*"])
    text = (tmp_path / "a.hip").read_text()
    assert "#include <c10/hip/HIPStream.h>" in text
    assert "c10::cuda::getCurrentCUDAStream(), static_cast<int>(t.numel()))" in text
    assert not capsys.readouterr().err
    assert snapshot(stand_in_torch) == before


def test_install_replaces_pytorchs_function(tmp_path, stand_in_torch):
    install()
    from torch.utils.hipify import hipify_python

    assert hipify_python.hipify is hipify
    results = as_setup(make_tree(tmp_path, {"a.cpp": ""}), ["a.cpp"])
    assert [each.current_state for each in results.values()] == [hipify_python.CurrentState.DONE]
