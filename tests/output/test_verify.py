import json
import shutil
from dataclasses import replace

import pytest
from support.hip import needs_hip
from support.renaming import edit, renaming_plan
from support.trees import make_tree, snapshot, write_database

from astport.model.errors import InputError, SetupError
from astport.output.apply import apply
from astport.target import rocm
from astport.verify.hip_compiler import find_compiler
from astport.verify.verification import verify

VERSION_HEADER = "#define HIP_VERSION_MAJOR 7\n#define HIP_VERSION_MINOR 10\n"


@pytest.fixture
def bare_machine(monkeypatch, tmp_path):
    monkeypatch.delenv("ROCM_PATH", raising=False)
    monkeypatch.delenv("HIPCC", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(rocm, "_USUAL_PLACES", ())


def program(path, script=""):
    make_tree(path.parent, {path.name: f"#!/bin/sh\n{script}\n"})
    path.chmod(0o755)
    return path


def port(root, files, layout="mirror"):
    """Like a real port, its units start with lines that their sources lack."""
    plan = renaming_plan(make_tree(root, files), layout)
    added = (replace(file, ported=b"// added\n" * 2 * file.is_unit + file.ported) for file in plan.files)
    apply(replace(plan, files=tuple(added)))
    return plan.out


def origins(verification):
    return [error.origin and (error.origin.path.name, error.origin.line) for error in verification.errors]


@needs_hip
def test_errors_stand_at_their_cuda_lines_after_hand_edits_and_a_move(tmp_path):
    files = {
        "a.cu": 'int x = cudaFirst;\n#include "a.h"\nint fine;\nint y = cudaLast;\n',
        "b.cu": '#include "a.h"\n',
        "a.h": "\n\nint z = cudaInHeader;\n",
        "good.cu": "__attribute__((device)) void f(int* p) { *p = 1; }\n",
    }
    out = port(tmp_path / "old", files)
    edit(out / "a.hip", "int fine;\n", "int fine;\n\nint mine = typo;\n")
    out = (tmp_path / "old").rename(tmp_path / "new place") / "hip-port"
    before, steps = snapshot(tmp_path), []

    verification = verify(out, progress=lambda *step: steps.append(step))
    assert origins(verification) == [("a.cu", 1), ("a.h", 3), None, ("a.cu", 4)]
    assert verification.errors[0].origin.text == b"int x = cudaFirst;"
    assert verification.errors[2].place[:2] == (out / "a.hip", 7)
    assert [unit.path.name for unit in verification.failed] == ["a.hip", "b.hip"]
    assert (steps[-1], snapshot(tmp_path)) == ((3, 3), before)


@needs_hip
def test_an_error_in_a_library_stands_where_the_project_leads_there(tmp_path):
    make_tree(tmp_path, {"lib.h": "template <class T> int f(T t) { return t.no; }\n", "bad.h": "#error no\n"})
    source = '#include "../lib.h"\nint cudaX = f(1);\n#include "../bad.h"\n'
    assert sorted(origins(verify(port(tmp_path / "p", {"a.cu": source}, "beside")))) == [
        ("a.cu", 2),
        ("a.cu", 3),
    ]


@needs_hip
def test_c_and_plain_cpp_units_compile_as_what_they_are(tmp_path):
    make_tree(tmp_path, {"a.c": "int class;", "b.cpp": "#ifdef __HIP__\n#error\n#endif\n"})
    entries = [
        {"directory": str(tmp_path), "file": "a.c", "command": "hipcc -std=c99 -c a.c"},
        {"directory": str(tmp_path), "file": "b.cpp", "command": "hipcc -x c++ -c b.cpp"},
    ]
    write_database(tmp_path, entries)
    assert [unit.errors for unit in verify(tmp_path).units] == [(), ()]


def test_the_database_chooses_neither_the_program_nor_a_plugin(tmp_path, bare_machine):
    program(tmp_path / "bin/hipcc", f'echo "$@" > {tmp_path}/called')
    named = program(tmp_path / "port/hipcc", f"echo > {tmp_path}/wrong")
    flags = ["-fplugin=x.so", "-Xclang", "-load", "-MF", "x.d", "-o", "x.o", "-DA", "--offload-arch=gfx90a"]
    write_database(
        tmp_path / "port", [{"directory": ".", "file": "a.hip", "arguments": [str(named), *flags]}]
    )
    assert not verify(tmp_path / "port").failed
    assert (
        (tmp_path / "called").read_text().startswith("-x hip --offload-arch=gfx90a -DA -c a.hip -fno-color")
    )
    assert not (tmp_path / "wrong").exists()


def test_a_compiler_that_fails_without_an_error_line_is_still_a_failure(tmp_path, bare_machine):
    program(tmp_path / "bin/hipcc", 'case "$*" in *a.hip*) echo Killed >&2; exit 137; esac')
    assert [error.message for error in verify(port(tmp_path / "p", {"a.cu": ""})).errors] == ["Killed"]


def test_a_folder_that_is_no_port(tmp_path, bare_machine):
    program(tmp_path / "bin/hipcc")
    with pytest.raises(InputError, match="holds no port"):
        verify(tmp_path)
    entries = [{"directory": ".", "file": "a.cu", "command": "nvcc -c a.cu"}]
    with pytest.raises(InputError, match="compiles CUDA"):
        verify(make_tree(tmp_path, {"compile_commands.json": json.dumps(entries)}))


def test_the_search_for_a_compiler(tmp_path, bare_machine, monkeypatch):
    def found(named=None):
        return find_compiler(named, "gfx942", tmp_path).program

    for name in ("clang++", "clang++-9", "clang++-19", "clang++-22", "clang++-26"):
        program(tmp_path / "bin" / name)
    with pytest.raises(SetupError, match="Install ROCm"):
        found()

    home = make_tree(tmp_path / "rocm", {"include/hip/hip_version.h": VERSION_HEADER})
    monkeypatch.setenv("ROCM_PATH", str(home))
    assert rocm.installed_rocm() == (home, "7.10")
    assert found().name == "clang++-22"
    for better in (tmp_path / "bin/hipcc", home / "llvm/bin/clang++"):
        assert program(better) == found()

    broken = program(home / "llvm/bin/clang++", "echo 'error: cannot find ROCm device library' >&2; exit 1")
    assert found().name == "hipcc"
    with pytest.raises(
        SetupError, match=r"no compiler builds a kernel for gfx942 with ROCm 7.10 .*device library"
    ):
        found(broken)

    shutil.rmtree(tmp_path / "bin")
    with pytest.raises(SetupError, match="hipcc was not found"):
        found("hipcc")
