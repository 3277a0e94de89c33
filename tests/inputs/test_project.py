import json
import pickle
import shutil
import subprocess
from pathlib import Path

import pytest
from support.trees import make_tree, write_database

from astport.inputs import IncludeDir, is_excluded, load_project
from astport.model.errors import InputError
from astport.model.options import Options


def load(*inputs, flags=(), **options):
    return load_project(inputs, flags, Options(**options))


def entry(directory, file, command=None):
    return {"directory": str(directory), "file": file, "command": command or f"nvcc -c {file}"}


def sources(project):
    return [str(command.source.relative_to(project.root)) for command in project.commands]


@pytest.mark.parametrize(
    "command",
    [
        "/usr/bin/ccache /x/nvcc -DA -c a.cu",
        "env A=/bin/cc sccache nvcc -DA -c a.cu",
        "cmake -E __run_co_compile --launcher=ccache --source=a.cu -- x86_64-linux-gnu-g++-12 -DA -c a.cu",
        ": && nvcc -DA -c a.cu -o a.o && nvcc -DB -M a.cu -o a.d",
        "nvcc -DB -M a.cu && nvcc -DA -c a.cu",
        "nvcc -DA a.cu -o app",
        "./our-compiler -DA -c a.cu",
    ],
)
def test_the_compiler_call_is_found_in_a_command(tmp_path, command):
    (found,) = load(write_database(tmp_path, [entry(tmp_path, "a.cu", command)])).commands
    assert (found.source, found.macros) == (tmp_path / "a.cu", ("-DA",))


def test_cd_moves_the_include_folders(tmp_path):
    database = write_database(tmp_path, [entry(".", "src/a.cu", "cd src && nvcc -Iinc -c a.cu")])
    (command,) = load(database).commands
    assert command.source == tmp_path / "src/a.cu"
    assert command.include_dirs == (IncludeDir("angle", tmp_path / "src/inc"),)


def test_only_compile_steps_count_and_each_of_them(tmp_path):
    entries = [
        entry(tmp_path, "a.cu", "nvcc -DONE -c a.cu"),
        entry(tmp_path, "a.o", ": && c++ a.o -o app && :"),
        entry(tmp_path, "a.cu", "cmake -E copy a.cu b.cu"),
        entry(tmp_path, "a.cu", "gcc -E -x c++ -D__CUDACC__ a.cu"),
        entry(tmp_path, "/tmp/tmpxft_01_a.cudafe1.cpp", "gcc -c /tmp/tmpxft_01_a.cudafe1.cpp"),
        entry(tmp_path, "f.f90", "gfortran -c f.f90"),
        entry(tmp_path, "pch.cxx", "c++ -x c++-header -c pch.cxx"),
        {"directory": str(tmp_path), "command": "", "file": "", "output": "all"},
        entry(tmp_path, "a.cu", "nvcc -DTWO -ptx a.cu"),
    ]
    project = load(write_database(tmp_path, entries))
    assert [command.macros for command in project.commands] == [("-DONE",), ("-DTWO",)]
    assert pickle.loads(pickle.dumps(set(project.commands))) == set(project.commands)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_database_with_a_bom_works(tmp_path, encoding):
    database = tmp_path / "compile_commands.json"
    database.write_text(json.dumps([entry(tmp_path, "é.cu")], ensure_ascii=False), encoding)
    assert sources(load(database)) == ["é.cu"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("[]", "no entry compiles"),
        ('[{"directory": "/p", "fi', "cut short"),
        ("[" * 100_000, "not valid JSON"),
        ('{"directory": "/p"}', "not a list"),
        ("[3]", "entry 1: expected an object"),
        ('[{"directory": "/p", "command": "nvcc"}]', '"file" is missing'),
        ('[{"directory": 1, "file": "a.cu", "command": "nvcc"}]', '"directory" must be a string'),
        ('[{"directory": "/p", "file": "a.cu"}]', 'neither "arguments" nor "command"'),
        ('[{"directory": "/p", "file": "a.cu", "arguments": "nvcc"}]', "list of strings"),
        ('[{"directory": "/p", "file": "a\\u0000.cu", "command": "nvcc"}]', "no path or argument can hold"),
        ('[{"directory": "/p", "file": "a.cu", "command": "nvcc \'-DA"}]', "quotation is not closed"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_database_is_named_with_the_cause(tmp_path, content, cause):
    make_tree(tmp_path, {"compile_commands.json": content})
    with pytest.raises(InputError, match=rf"compile_commands\.json: .*{cause}"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("place", "root"),
    [
        ("p", "p"),
        ("p/build", "p"),
        ("p/cmake-build-debug", "p"),
        ("p/build/release", "p"),
        ("p/src/gpu", "p/src"),
        ("elsewhere/work", "p/src"),
    ],
)
def test_the_root_follows_from_where_the_database_sits(tmp_path, place, root):
    make_tree(tmp_path, {"p/src/gpu/a.cu": "", "p/src/b.cu": ""})
    entries = [entry(tmp_path / "p/src", file) for file in ("gpu/a.cu", "b.cu")]
    assert load(write_database(tmp_path / place, entries)).root == tmp_path / root


def test_cmake_tells_the_root_of_a_build_outside_the_sources(tmp_path):
    cache = f"X:BOOL=ON\r\nCMAKE_HOME_DIRECTORY:INTERNAL={tmp_path}/p\r\n"
    make_tree(tmp_path, {"p/src/a.cu": "", "build/CMakeCache.txt": cache})
    assert load(write_database(tmp_path / "build", [entry(tmp_path, "p/src/a.cu")])).root == tmp_path / "p"


def test_the_home_folder_is_no_root(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(make_tree(tmp_path, {"p/a.cu": ""})))
    assert load(write_database(tmp_path, [entry(tmp_path, "p/a.cu")])).root == tmp_path / "p"


def test_a_given_root_must_hold_the_sources_that_are_not_excluded(tmp_path):
    make_tree(tmp_path, {"p/a.cu": "", "other/b.cu": ""})
    (tmp_path / "alias").symlink_to("p")
    database = write_database(tmp_path, [entry(tmp_path, "p/a.cu"), entry(tmp_path, "other/b.cu")])
    with pytest.raises(InputError, match=r"b\.cu is outside --root"):
        load(database, root=tmp_path / "p")
    assert sources(load(database, root=tmp_path / "alias", exclude=("other",))) == ["a.cu"]


@pytest.mark.parametrize(
    ("glob", "matches"),
    [
        *(
            (glob, True)
            for glob in ("lib", "lib/", "./lib/*", "lib/**", "*.cu", "old", "**/lib/**", "/p/lib")
        ),
        *((glob, False) for glob in ("li", "old/lib", "*.cpp", "/lib", "p")),
    ],
)
def test_globs(glob, matches):
    assert is_excluded(Path("/p/lib/old/a.cu"), Path("/p"), [glob]) is matches


def test_a_folder_means_its_database(tmp_path):
    make_tree(tmp_path, {"a.cu": "", "b.cu": ""})
    write_database(tmp_path / "build", [entry(tmp_path, "a.cu")])
    assert sources(load(tmp_path)) == ["a.cu"]


def test_a_folder_without_one_means_its_own_sources(tmp_path):
    record = {"version": 1, "outputs": {"compile_commands.json": {}}}
    files = {
        "src/a.cu": '#include "part.cu"',
        "src/part.cu": "",
        "src/launch.cpp": "void f() { k<<<1, 1>>>(); }",
        "src/plain.cpp": "// k<<<1, 1>>>();",
        "src/plain_hip.cpp": "",
        ".astport/state.json": json.dumps({"version": 1, "outputs": {"src/plain_hip.cpp": {"source": "x"}}}),
        **dict.fromkeys([".git/x.c", "out/x.cpp", "b/CMakeCache.txt", "b/x.cu", "earlier/x.cpp"], ""),
        "earlier/.astport/state.json": json.dumps(record),
    }
    project = load(make_tree(tmp_path, files), out=tmp_path / "out")
    assert sources(project) == ["src/a.cu", "src/launch.cpp", "src/plain.cpp"]
    assert [command.language for command in project.commands] == ["cuda", "cuda", "c++"]


def test_each_unit_of_a_folder_gets_the_include_folders_that_it_needs(tmp_path):
    files = {
        "one/a.cu": '#include "util.h"\n#include <time.h>\n#include "cuda_runtime.h"',
        "one/inc/util.h": "#include <lib/core.h>",
        "two/b.cu": '#include "util.h"',
        "two/inc/util.h": "",
        **dict.fromkeys(["include/lib/core.h", "shims/time.h", "shims/cuda_runtime.h"], ""),
    }
    one, two = load(make_tree(tmp_path, files)).commands
    assert one.include_dirs == (("quote", tmp_path / "one/inc"), ("angle", tmp_path / "include"))
    assert two.include_dirs == (("quote", tmp_path / "two/inc"),)


def test_flags_after_the_input_name_paths_from_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(make_tree(tmp_path, {"src/a.cu": ""}))
    database = write_database(tmp_path / "db", [entry(tmp_path / "src", "a.cu")])
    for given in (Path("src/a.cu"), database):
        (command,) = load(given, flags=["-Iinc", "-DA"]).commands
        assert (command.include_dirs, command.macros) == ((("angle", tmp_path / "inc"),), ("-DA",))


@pytest.mark.parametrize(
    ("name", "cause"), [("gone.cu", "no such file"), ("notes/a.txt", "not a CUDA"), ("notes", "holds no")]
)
def test_input_with_nothing_to_translate(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        load(make_tree(tmp_path, {"notes/a.txt": ""}) / name)


@pytest.mark.skipif(not (shutil.which("cmake") and shutil.which("ninja")), reason="needs CMake and Ninja")
def test_the_databases_of_cmake_and_ninja_agree(tmp_path):
    script = """cmake_minimum_required(VERSION 3.16)
        project(p CXX)
        add_library(k STATIC "src/a b.cpp")
        target_include_directories(k PRIVATE "my inc")
        target_compile_definitions(k PRIVATE [[NAME="x, y"]])"""
    root = make_tree(tmp_path / "my p", {"CMakeLists.txt": script, "src/a b.cpp": "", "my inc/a.h": ""})
    configure = ["cmake", "-GNinja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=1", "-DCMAKE_CXX_COMPILER_WORKS=1"]
    subprocess.run([*configure, "-S", root, "-B", tmp_path / "b"], check=True, capture_output=True)
    every_step = subprocess.run(
        ["ninja", "-C", tmp_path / "b", "-t", "compdb"], check=True, capture_output=True
    )
    (tmp_path / "b/ninja.json").write_bytes(every_step.stdout)

    project = load(tmp_path / "b")
    assert (project.root, sources(project)) == (root, ["src/a b.cpp"])
    assert project.commands[0].macros == ('-DNAME="x, y"',)
    assert project.commands[0].include_dirs == (("angle", root / "my inc"),)
    assert load(tmp_path / "b/ninja.json").commands == project.commands
