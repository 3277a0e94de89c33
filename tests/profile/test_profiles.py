from pathlib import Path

import pytest
from support.hip import compile_hip, needs_hip
from support.trees import make_tree, snapshot

import astport

CAFFE2 = Path(__file__).parent / "caffe2"


def port(folder, files, profile, **settings):
    """Each source's port by name, and the findings' codes with their symbols."""
    make_tree(folder, {**files, "profile.toml": profile})
    plan = astport.plan(folder, profile=folder / "profile.toml", out=folder / "out", **settings)
    texts = {file.source.name: file.ported.decode() for file in plan.files}
    return texts, [(finding.code, finding.symbol) for finding in plan.findings]


def test_caffe2_names_files_guards_and_libraries(tmp_path):
    result = astport.translate(CAFFE2, profile="caffe2", out=tmp_path)
    files = snapshot(tmp_path)
    assert [each.code for each in result.findings] == ["RANDOM_SEQUENCE"]
    assert {name for name in files if name.endswith((".h", ".hip"))} == {
        "core/common.h",
        "core/hip/common_hip.h",
        "core/hip/context_hip.h",
        "operators/hip/relu_op.hip",
    }
    context, unit = files["core/hip/context_hip.h"].decode(), files["operators/hip/relu_op.hip"].decode()
    assert context.count("CAFFE2_CORE_CONTEXT_HIP_H_") == 3
    for text in (
        "class HIPContext final",
        "HIP_ENFORCE(hipSetDevice(",
        "hipStream_t hip_stream()",
        "int hip_gpu_id()",
        "rocblas_create_handle(",
        "rocblas_pointer_mode_host",
        "miopenHandle_t miopen_handle()",
        "miopenSetStream(",
        "hiprandCreateGenerator(",
        "hipHostMalloc(&data, bytes, hipHostMallocPortable)",
        "hipHostFree(",
    ):
        assert text in context
    assert '#include "core/hip/context_hip.h"' in unit
    assert "#ifndef CAFFE2_CORE_CONTEXT_HIP_H_" in unit
    assert b'#include "../common.h"' in files["core/hip/common_hip.h"]


@needs_hip
@pytest.mark.parametrize("layout", ["mirror", "beside"])
def test_caffe2_port_compiles(tmp_path, layout):
    project = make_tree(tmp_path / "project", snapshot(CAFFE2))
    out = project if layout == "beside" else tmp_path / "out"
    astport.translate(project, profile="caffe2", layout=layout, **({"out": out} if out != project else {}))
    compile_hip(out / "operators/hip/relu_op.hip", f"-I{out}", syntax_only=True)


def test_a_guard_that_is_taken_stays(tmp_path):
    files = {
        "a_gpu.h": "#ifndef A_GPU_H\n#define A_GPU_H\nextern cudaStream_t stream;\n#endif\n",
        "main.cu": '#define A_HIP_H\n#include "a_gpu.h"\n',
    }
    texts, findings = port(tmp_path, files, 'extends = "caffe2"')
    assert findings == [("NAME_COLLISION", "A_GPU_H")]
    assert "#ifndef A_GPU_H" in texts["a_gpu.h"]


@pytest.mark.parametrize(
    ("code", "profile", "symbols"),
    [
        ("int one; int two;", '[renames]\none = "both"\ntwo = "both"', ["one", "two"]),
        ("int release;", '[renames]\nrelease = "hipFree"', ["release"]),
        ("int amd; namespace a { int gpu; }", '[renames]\ngpu = "amd"', ["gpu"]),
        ("namespace a { int amd; } namespace b { int gpu; }", '[renames]\ngpu = "amd"', []),
        ("#ifdef __HIPCC__\nint amd;\n#else\nint gpu;\n#endif\nint* p = &gpu;", '[renames]\ngpu = "amd"', []),
    ],
)
def test_collisions(tmp_path, code, profile, symbols):
    _, findings = port(tmp_path, {"a.cu": code}, profile)
    assert findings == [("NAME_COLLISION", symbol) for symbol in symbols]


def test_a_collision_with_another_files_name(tmp_path):
    files = {"a.h": "inline void amd() {}\n", "b.cpp": '#include "a.h"\nvoid gpu() { amd(); }\n'}
    texts, findings = port(tmp_path, files, '[renames]\ngpu = "amd"')
    assert findings == [("NAME_COLLISION", "gpu")]
    assert texts["b.cpp"] == files["b.cpp"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_fenced_file_is_left_out_whole_and_reported(tmp_path, newline):
    body = f'#include "graph.h"{newline}void f() {{ cudaGLSetGLDevice(0); }}  // no last line break'
    files = {"gl/view.cu": "\ufeff" + body, "gl/graph.h": "#include <cupti.h>\n", "ogl/view2.cu": "int a;\n"}
    texts, findings = port(tmp_path, files, 'fence = ["gl/*.cu"]')
    fence = "#if !defined(__HIP__) && !defined(__HIP_PLATFORM_AMD__)"
    assert texts["view.cu"] == newline.join(["\ufeff" + fence, body, "#endif", ""])
    assert findings == [("FILE_FENCED", "view.cu")]
    again, _ = port(tmp_path, {"gl/view.cu": texts["view.cu"]}, 'fence = ["gl/*.cu"]')
    assert again["view.cu"] == texts["view.cu"]


@pytest.mark.parametrize(
    ("call", "expression", "expected"),
    [
        ("trace(cudaGetLastError(), 2)", "0", "0"),
        ("::trace(cudaGetLastError(), 2)", "int($1)", "int(hipGetLastError())"),
        ("2 * trace(1 + 1, trace(3, 4))", "$1 - $2", "2 * ((1 + 1) - (3 - 4))"),
        ("tracer.trace(1, 2) + trace(1, 2)", "$2", "tracer.trace(1, 2) + 2"),
    ],
)
def test_replaced_calls(tmp_path, call, expression, expected):
    head = "int trace(int, int);\nstruct { int trace(int, int); } tracer;\n"
    texts, findings = port(tmp_path, {"a.cu": f"{head}int a = {call};"}, f'[calls]\ntrace = "{expression}"')
    assert texts["a.cu"].endswith(f"{head}int a = {expected};")
    assert findings == [("CALL_REPLACED", "trace")] * (call.count("trace(") - call.count(".trace("))


def test_a_replaced_call_needs_unsupported_but_needs_its_arguments(tmp_path):
    code = "void f() { cudaCtxResetPersistingL2Cache(); cudaFree(0); }"
    profile = '[calls]\ncudaCtxResetPersistingL2Cache = "hipSuccess"\ncudaFree = "release($2)"'
    texts, findings = port(tmp_path, {"a.cu": code}, profile)
    assert texts["a.cu"].endswith("void f() { hipSuccess; hipFree(0); }")
    assert findings == [("CALL_REPLACED", "cudaCtxResetPersistingL2Cache"), ("SIGNATURE_DIFFERS", "cudaFree")]


def test_a_profile_extends_another_and_options_win(tmp_path):
    files = {
        "a.cu": "#include <cublas_v2.h>\n#if 0\n#include <lib/gpu.h>\n#endif\n"
        "cublasHandle_t CUDAContext, mine;\nint b = cudaCtxResetPersistingL2Cache();\n",
        "names.tsv": "name\ttwin\ncudaCtxResetPersistingL2Cache\thipGetLastError\n",
    }
    profile = """
        extends = "caffe2"
        mappings = ["names.tsv"]
        renames.mine = "ours"
        includes."lib/gpu.h" = "lib/amd.h"
    """
    text = port(tmp_path, files, profile)[0]["a.cu"]
    assert "rocblas_handle HIPContext, ours;\nint b = hipGetLastError();" in text
    assert "<lib/amd.h>" in text
    assert "hipblasHandle_t HIPContext" in port(tmp_path, files, profile, libs="hip")[0]["a.cu"]


def test_only_the_errors_that_a_profile_names_are_harmless(tmp_path):
    files = {"a.cu": "int a = FROM_THE_BUILD;\nint b = mistake;\n"}
    assert port(tmp_path, files, 'harmless-errors = ["*FROM_THE_BUILD*"]')[1] == [("PARSE_ERROR", "a.cu")]


def test_an_edited_profile_is_noticed(tmp_path):
    for name in ("first", "second"):
        assert (
            f"int {name};" in port(tmp_path, {"a.cu": "int old;"}, f'\ufeffrenames.old = "{name}"')[0]["a.cu"]
        )


@pytest.mark.parametrize(
    ("profile", "message"),
    [
        ("fences = []", "unknown key 'fences'"),
        ('fence = "a.cu"', "fence: expected a list"),
        ('renames.a = "b c"', "renames: expected a C\\+\\+ name"),
        ('calls.f = "$2 + $1"', "in their order"),
        ('naming.subfolder = "../x"', "naming: subfolder: expected a part"),
        ('extends = "profile.toml"', "extends itself"),
        ('extends = "caffe3"', "there is no profile 'caffe3': choose caffe2, pytorch"),
        ('extends = "gone.toml"', "gone.toml: No such file"),
        ('libs = "rocfoo"', "unknown libraries"),
        ("\n\nrenames = {", "profile.toml: .*(line 3|end of document)"),
    ],
)
def test_mistakes_are_named(tmp_path, profile, message):
    with pytest.raises(astport.InputError, match=message):
        port(tmp_path, {"a.cu": ""}, profile)
