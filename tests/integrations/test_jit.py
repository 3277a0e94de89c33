"""The drop-in suits just-in-time builds from an installed package."""

import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.extension import EXTENSION, as_jit, as_setup, relative
from support.hip import ROOT, compile_hip, needs_hip
from support.trees import make_tree, snapshot

from astport.integrations.torch import drafts

UNIT = "csrc/op/sum_cuda.cu"


def times(folder):
    return {name: (folder / name).stat().st_mtime_ns for name in snapshot(folder)}


def make_read_only(folder):
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o555 if path.is_dir() else 0o444)


def forbid_planning(monkeypatch):
    monkeypatch.setattr(drafts, "plan_project", lambda *_, **__: pytest.fail("it planned again"))


def test_a_second_call_neither_plans_nor_writes(tmp_path, monkeypatch):
    as_setup(make_tree(tmp_path, EXTENSION))
    before = times(tmp_path)
    forbid_planning(monkeypatch)
    assert {each.status for each in as_setup(tmp_path).values()} == {
        "[skipped, already hipified]",
        "[skipped, no changes]",
    }
    assert times(tmp_path) == before


@pytest.mark.parametrize(
    ("change", "written"),
    [
        (
            {"csrc/include/step.inl": "__device__ int step(int x) { return __shfl_sync(~0u, x, 2); }"},
            ["step.inl"],
        ),
        ({"csrc/op/local.h": "constexpr int kThreads = 64; cudaStream_t s;"}, ["local.h", "sum_cuda.cu"]),
        ({"csrc/op/sum.cuh": "__device__ int sum(int);"}, ["sum_cuda.cu"]),  # it shadows the other
        ({"csrc/include/names.h": "// only a comment changes"}, []),
        ({"csrc/include/sum_hip.cuh": None}, ["sum.cuh"]),
    ],
)
def test_a_change_is_noticed_and_only_its_copies_are_written(tmp_path, change, written):
    as_setup(make_tree(tmp_path, EXTENSION))
    for name, text in change.items():
        (tmp_path / name).unlink() if text is None else (tmp_path / name).write_text(text)
    assert (
        sorted(Path(path).name for path, each in as_setup(tmp_path).items() if each.status == "[ok]")
        == written
    )


@needs_hip
@pytest.mark.parametrize("has_record", [True, False])
def test_a_shipped_tree_builds_from_its_copies(tmp_path, monkeypatch, has_record):
    source, installed = make_tree(tmp_path / "source", EXTENSION), tmp_path / "site-packages/package/ops"
    as_setup(source)
    shutil.copytree(source / "csrc", installed / "csrc", copy_function=shutil.copy)
    shutil.rmtree(source)
    if has_record:
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
        (installed / "csrc/include/unused.h").unlink()
        forbid_planning(monkeypatch)
    else:
        shutil.rmtree(installed / "csrc/.astport")
    make_read_only(installed)
    before = times(installed)
    results = relative(as_jit(installed, tmp_path / "build"), installed)
    assert results[UNIT] == ("csrc/op/sum_hip.hip", "[skipped, already hipified]")
    assert times(installed) == before
    compile_hip(installed / "csrc/op/sum_hip.hip", f"-I{installed}/csrc/include", syntax_only=True)


@needs_hip
@pytest.mark.parametrize("is_jit", [True, False])
def test_a_read_only_tree_with_stale_copies_is_ported_elsewhere(tmp_path, monkeypatch, capsys, is_jit):
    installed = make_tree(tmp_path / "site-packages/package", EXTENSION)
    as_setup(installed)
    (installed / "csrc/include/sum.cuh").write_text("__device__ int sum(int); cudaEvent_t event;")
    (installed / UNIT).write_text(EXTENSION[UNIT] + "void wait() { cudaEventSynchronize(event); }")
    make_read_only(installed)
    before = snapshot(installed)

    def call():
        return (as_jit(installed, tmp_path / "build") if is_jit else as_setup(installed))[
            str(installed / UNIT)
        ]

    result = call()
    assert result.status == "[ok]"
    assert not Path(result.hipified_path).is_relative_to(installed)
    assert "is read-only" in capsys.readouterr().err
    assert snapshot(installed) == before
    compile_hip(result.hipified_path, f"-I{installed}/csrc/include", syntax_only=True)
    forbid_planning(monkeypatch)
    again = call()
    assert (again.hipified_path, again.status) == (result.hipified_path, "[skipped, already hipified]")


def test_a_file_written_by_hand_is_never_replaced(tmp_path, capsys):
    make_tree(tmp_path, {"cuda/a.cpp": "#include <cuda.h>\n", "hip/a.cpp": "// mine\n"})
    result = as_setup(tmp_path, ["cuda/a.cpp"])[str(tmp_path / "cuda/a.cpp")]
    assert (tmp_path / "hip/a.cpp").read_text() == "// mine\n"
    assert "hip/hip_runtime.h" in Path(result.hipified_path).read_text()
    assert "hip/a.cpp was not written by hipify" in capsys.readouterr().err


def test_extensions_that_share_a_header_settle_on_one_copy(tmp_path, monkeypatch):
    native = '#include "sum.cuh"\n#ifdef __HIP_PLATFORM_AMD__\n#define WARP_SIZE warpSize\n#endif\n'
    make_tree(tmp_path, {**EXTENSION, "csrc/other/wide.cu": native})
    as_setup(tmp_path, ["csrc/other/wide.cu"])
    as_setup(tmp_path)
    assert "astport::shfl_xor_sync" in (tmp_path / "csrc/include/step_hip.inl").read_text()
    assert "#define ASTPORT_NATIVE_WARP" in (tmp_path / "csrc/other/wide.hip").read_text()
    assert "ASTPORT_NATIVE_WARP" not in (tmp_path / "csrc/op/sum_hip.hip").read_text()
    forbid_planning(monkeypatch)
    results = as_setup(tmp_path, ["csrc/other/wide.cu"]) | as_setup(tmp_path)
    assert "[ok]" not in {each.status for each in results.values()}


def test_a_loose_header_leaves_another_extensions_copy_alone(tmp_path):
    launch = "__global__ void g(long);\ninline void f(int n) { g<<<1, 1>>>(n); }\n"
    make_tree(tmp_path, {**EXTENSION, "csrc/include/unused.h": launch, "csrc/b.cu": '#include "unused.h"\n'})
    as_setup(tmp_path, ["csrc/b.cu"])
    as_jit(tmp_path, tmp_path / "build")
    assert "static_cast<long>(n)" in (tmp_path / "csrc/include/unused_hip.h").read_text()


@pytest.mark.parametrize("text", ["", "{}", "[]", '{"version": 1, "key": 1}', '{"version": 2}'])
def test_a_damaged_record_only_costs_time(tmp_path, text):
    as_setup(make_tree(tmp_path, EXTENSION))
    [record] = tmp_path.glob("csrc/.astport/*.json")
    intact = record.read_text()
    assert str(tmp_path) not in intact
    record.write_text(text)
    assert relative(as_setup(tmp_path), tmp_path)[UNIT][1] == "[skipped, already hipified]"
    assert record.read_text() == intact


def test_the_cleaner_learns_of_all_that_was_made(tmp_path):
    cleaner = SimpleNamespace(files_to_clean=set(), dirs_to_clean=[])
    as_setup(make_tree(tmp_path, EXTENSION), clean_ctx=cleaner)
    for path in cleaner.files_to_clean:
        Path(path).unlink()
    for folder in reversed(cleaner.dirs_to_clean):
        Path(folder).rmdir()
    assert snapshot(tmp_path).keys() == EXTENSION.keys()
    assert not [*tmp_path.rglob(".astport"), *tmp_path.rglob("astport_compat")]


def test_ranks_that_build_at_once_see_whole_files_and_one_writes(tmp_path):
    script = """
import pathlib, sys
from support.extension import as_setup
result = as_setup(pathlib.Path(sys.argv[1]), show_progress=False)[sys.argv[2]]
print(result.status, hash(tuple(pathlib.Path(result.hipified_path).read_bytes())))
"""
    make_tree(tmp_path, EXTENSION)
    command = [sys.executable, "-c", script, tmp_path, tmp_path / UNIT]
    ranks = [
        subprocess.Popen(command, cwd=ROOT / "tests", stdout=subprocess.PIPE, text=True) for _ in range(4)
    ]
    statuses, contents = zip(*(rank.communicate()[0].rsplit(" ", 1) for rank in ranks), strict=True)
    assert sorted(statuses) == ["[ok]", *["[skipped, already hipified]"] * 3]
    assert len(set(contents)) == 1
