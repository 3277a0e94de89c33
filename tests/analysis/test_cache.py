import errno
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.trees import make_tree

import astport
from astport.analysis.cache import Cache
from astport.model.errors import SetupError

FILES = {
    "main.cu": '#include <vector>\n#include "size.h"\n#include <sdk.h>\n'
    "__global__ void k(long, long) {}\nvoid f(Size n, Count m) { k<<<1, 1>>>(n, m); }\n",
    "late/size.h": "typedef long Size;\n",
    "other.cu": "int other() { return cudaDeviceReset(); }\n",
    "site-packages/sdk.h": "typedef long Count;\n",
}


@pytest.fixture
def port(tmp_path):
    """Plans the project. Gives main.cu's launch, and the stages in which work was done."""
    make_tree(tmp_path, FILES)

    def plan(**settings):
        work = {}
        flags = [f"-I{tmp_path}/{folder}" for folder in ("early", "late", "site-packages")]
        result = astport.plan(
            [tmp_path / "main.cu", tmp_path / "other.cu"],
            flags=[*flags, *settings.pop("flags", [])],
            out=tmp_path / "port",
            progress=lambda stage, done, total: work.update({stage: total}),
            **settings,
        )
        return next(file for file in result.files if file.source.name == "main.cu").ported.splitlines()[
            -1
        ], work

    return plan


def test_only_what_changed_is_parsed_again(port, tmp_path):
    first, work = port()
    assert work["Parsing"] == 2
    assert port() == (first, {})
    make_tree(tmp_path, {"other.cu": "int other() { return cudaDeviceSynchronize(); }\n"})
    assert port()[1]["Parsing"] == 1


@pytest.mark.parametrize(
    "change",
    [
        {"late/size.h": "typedef char Size;\n"},
        {"early/size.h": "typedef int Size;\n"},
        {"site-packages/sdk.h": "typedef int Count;\n"},
        {"early/sdk.h": "typedef int Count;\n"},
    ],
    ids=["changed", "shadowing", "installed", "shadowing an installed one"],
)
def test_a_header_is_noticed(port, tmp_path, change):
    assert b"static_cast" not in port()[0]
    before = (tmp_path / "late/size.h").stat()
    make_tree(tmp_path, change)
    os.utime(tmp_path / "late/size.h", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert b"static_cast<long>" in port()[0]


def test_a_precompiled_header_is_noticed_after_the_first_run(tmp_path):
    source = "#include <sdk/size.h>\n__global__ void k(long) {}\nvoid f(Size n) { k<<<1, 1>>>(n); }\n"
    make_tree(tmp_path, {"a.cu": source})
    for kind, has_cast in (("long", False), ("int", True)):
        make_tree(tmp_path, {"site-packages/sdk/size.h": f"#pragma once\nusing Size = {kind};\n"})
        plan = astport.plan(tmp_path / "a.cu", flags=[f"-I{tmp_path}/site-packages"], out=tmp_path / "port")
        assert (b"static_cast" in plan.files[0].ported) == has_cast


def test_a_header_that_an_installed_one_lacked_is_noticed(port, tmp_path):
    make_tree(tmp_path, {"site-packages/sdk.h": "#include <sdk_types.h>\n"})
    assert b"static_cast" not in port()[0]
    make_tree(tmp_path, {"site-packages/sdk_types.h": "typedef int Count;\n"})
    assert b"static_cast<long>" in port()[0]


def test_options_and_mappings_are_part_of_the_key(port, tmp_path):
    assert b"hipLaunchKernelGGL" in port()[0]
    assert b"<<<" in port(launch="chevron")[0]
    for twin in ("first", "second"):
        rows = make_tree(tmp_path, {"own.tsv": f"name\ttwin\ncudaDeviceReset\t{twin}\n"}) / "own.tsv"
        plan = astport.plan(tmp_path / "other.cu", mappings=[rows], out=tmp_path / "port")
        assert f"{twin}()".encode() in plan.files[0].ported


def test_a_macro_that_a_header_tests_keeps_its_effect(tmp_path):
    launch = "#include <sdk/size.h>\n__global__ void k(long) {}\nvoid f(Size n) { k<<<1, 1>>>(n); }\n"
    make_tree(tmp_path, {
        "site-packages/sdk/size.h": "#pragma once\n#ifdef SMALL\nusing Size = int;\n"
        "#else\nusing Size = long;\n#endif\n",
        "a.cu": launch,
        "b.cu": "#define SMALL\n" + launch,
    })  # fmt: skip
    flags = [f"-I{tmp_path}/site-packages"]
    plan = astport.plan([tmp_path / "a.cu", tmp_path / "b.cu"], flags=flags, out=tmp_path / "port")
    assert [b"static_cast" in file.ported for file in plan.files] == [False, True]


def test_damage_and_concurrent_runs_only_cost_time(port, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    command = [sys.executable, "-m", "astport", "diff", tmp_path / "other.cu", "--out", tmp_path / "port"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (run.communicate()[0] for run in runs)
    assert b"hipDeviceReset" in first and first == second
    for path in filter(Path.is_file, (tmp_path / "cache").rglob("*")):
        data = path.read_bytes()
        path.write_bytes(data[: len(data) // 2] + b"damage" + data[len(data) // 2 + 6 :])
    assert subprocess.run(command, capture_output=True).stdout == first


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_bytes(b"damage")])
def test_nodes_that_are_lost_apart_from_their_unit_only_cost_time(port, tmp_path, monkeypatch, spoil):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    launch, _ = port()
    entries = [path for path in (tmp_path / "cache/astport").iterdir() if path.is_file()]
    lost = [each for each in entries if re.search(b"ParsedFile|Translation|Plan", each.read_bytes()[:200])]
    assert len(lost) > 2
    for path in lost:
        spoil(path)
    assert port()[0] == launch


def test_unusable_cache_folder_is_done_without(tmp_path, monkeypatch):
    make_tree(tmp_path, {"a.cpp": "#include <cuda_runtime.h>\n", "file": ""})
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert astport.plan(tmp_path / "a.cpp").files[0].ported == b"#include <hip/hip_runtime.h>\n"


def test_pruning_drops_what_was_used_longest_ago(tmp_path):
    cache = Cache(str(tmp_path))
    for age, key in enumerate(["new", "middle", "old"], 1):
        cache.store(key, bytes(1000))
        os.utime(cache.path(key), (1e9 - age, 0))
    cache.load("old")
    cache.prune(limit=2500)
    assert sorted(os.listdir(tmp_path)) == ["new", "old"]


def test_using_a_file_keeps_its_modification_time(tmp_path):
    """clang refuses a precompiled header that is built on one whose time has changed."""
    cache = Cache(str(tmp_path))
    cache.write("pch", b"")
    os.utime(cache.path("pch"), (1, 1))
    cache.touch("pch")
    status = os.stat(cache.path("pch"))
    assert status.st_atime > status.st_mtime == 1


SIZED = "__global__ void k(long) {}\nvoid f(Size n) { k<<<1, 1>>>(n); }\n"
TESTED = "#if __has_include(%s)\ntypedef int Size;\n#else\ntypedef long Size;\n#endif\n"


@pytest.mark.parametrize(
    ("text", "new"),
    [
        (TESTED % '"extra.h"', "project/extra.h"),
        ("#define EXTRA <deep/extra.h>\n" + TESTED % "EXTRA", "project/late/deep/extra.h"),
        ("#define SIZE <size.h>\n#include SIZE\n", "project/early/size.h"),
        ("#include <plain.h>\n", "project/early/count.h"),
        ("#include <sdk/precompiled.h>\n", "project/early/count.h"),
        ("#include <sdk/precompiled.h>\n", "first/count.h"),
        ("#include <sdk/testing.h>\n", "second/extra.h"),
    ],
)
def test_a_header_that_no_include_of_the_project_names_is_noticed(tmp_path, text, new):
    make_tree(tmp_path, {
        "project/a.cu": text + SIZED,
        "project/late/size.h": "typedef long Size;\n",
        "second/count.h": "typedef long Size;\n",
        "second/plain.h": "#include <count.h>\n",
        "second/sdk/precompiled.h": "#pragma once\n#include <count.h>\n",
        "second/sdk/testing.h": "#pragma once\n" + TESTED % "<extra.h>",
    })  # fmt: skip
    flags = [f"-I{tmp_path}/project/{name}" for name in ("early", "late")]
    flags += [f"-isystem={tmp_path}/{name}" for name in ("first", "second")]
    for has_cast in (False, True):
        plan = astport.plan(tmp_path / "project/a.cu", flags=flags, out=tmp_path / "port")
        assert (b"static_cast<long>" in plan.files[0].ported, plan.findings) == (has_cast, ())
        make_tree(tmp_path, {new: "typedef int Size;\n"})


def test_a_full_cache_is_done_without(tmp_path, monkeypatch):
    def opened(path, mode="r", *others, open=Path.open, **options):
        if "w" in mode and path.is_relative_to(full):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return open(path, mode, *others, **options)

    source = make_tree(tmp_path, {"a.cpp": "#include <cuda_runtime.h>\n"}) / "a.cpp"
    monkeypatch.setenv("XDG_CACHE_HOME", str(full := tmp_path / "cache"))
    monkeypatch.setattr(Path, "open", opened)
    plan = astport.plan(source)
    assert (plan.files[0].ported, plan.findings) == (b"#include <hip/hip_runtime.h>\n", ())
    full = Path("/")
    with pytest.raises(SetupError, match=r"cannot write to .*astport-.*: No space left"):
        astport.plan(source)


def test_an_entry_of_a_class_that_is_gone_is_a_miss(tmp_path, monkeypatch):
    store = Cache(str(tmp_path))
    store.store("key", Cache("elsewhere"))
    monkeypatch.delattr("astport.analysis.cache.Cache")
    assert store.load("key") is None
