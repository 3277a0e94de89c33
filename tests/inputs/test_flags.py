import platform
import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.trees import make_tree

from astport.builds.database import hip_entry
from astport.inputs import IncludeDir
from astport.inputs.reader import CommandReader
from astport.inputs.words import split_command
from astport.model.errors import InputError

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def read(line, file="a.cu", directory="/p"):
    words = shlex.split(line) if isinstance(line, str) else line
    return CommandReader().read([*words, "-c", file], str(directory), file)


def ported(command, as_hip=False):
    entry = hip_entry(command, lambda path: path, command.source, Path("/p"), "gfx942", as_hip=as_hip)
    return entry["arguments"][1:-2]


@pytest.mark.parametrize(
    ("flags", "macros"),
    [
        ("-DA -D B=2 -UC", ["-DA", "-DB=2", "-UC"]),
        ("-DA=1,B=2", ["-DA=1", "-DB=2"]),
        (r"'-DA=1\,2'", ["-DA=1,2"]),
        ("""'-DS="a,b"' '-DF(a,b)=a'""", ['-DS="a,b"', "-DF(a,b)=a"]),
        ("--define-macro A=1 --define-macro=B --undefine-macro C -D=E=5", ["-DA=1", "-DB", "-UC", "-DE=5"]),
        ("-Xcompiler=-DA,-fPIC --compiler-options '-DB -U C'", ["-DA", "-DB", "-UC"]),
        ("-Xcompiler -D,A -Wp,-DB=2", ["-DA", "-DB=2"]),
        ("-Xptxas -DNO -Xlinker -DNO -o -DNO.o -Xcudafe=--x -DYES", ["-DYES"]),
        ("--default-stream per-thread", ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"]),
        ("--expt-extended-lambda -DA", ["-D__CUDACC_EXTENDED_LAMBDA__", "-DA"]),
        ("--expt-relaxed-constexpr -rdc=true", ["-D__CUDACC_RELAXED_CONSTEXPR__", "-D__CUDACC_RDC__"]),
        ("-dc -rdc false", []),
    ],
)
def test_macros(flags, macros):
    assert list(read(f"nvcc {flags}").macros) == macros


def test_only_nvcc_splits_at_commas():
    assert read("g++ -DA=1,B -Ia,b", "a.cpp").macros == ("-DA=1,B",)


def test_include_folders_come_in_search_order():
    command = read("nvcc -idirafter z -isystem=s1 -Ia,../b -iquote q --system-include s2 -Is2 -I a")
    assert [(kind, str(path)) for kind, path in command.include_dirs] == [
        ("quote", "/p/q"),
        ("angle", "/p/a"),
        ("angle", "/b"),
        ("system", "/p/s1"),
        ("system", "/p/s2"),
        ("after", "/p/z"),
    ]


@pytest.mark.parametrize(
    ("flags", "sm"),
    [
        ("", 80),
        ("-arch=native", 80),
        ("-arch sm_61", 61),
        ("-gencode arch=compute_90a,code=sm_90a -gencode=arch=compute_70,code=sm_70", 90),
        ("--generate-code=arch=compute_100,code=[compute_100,sm_100]", 100),
        ("-arch=all-major", 90),
        ("--cuda-gpu-arch=sm_75", 75),
    ],
)
def test_the_highest_architecture_counts(flags, sm):
    assert read(f"nvcc {flags}").sm == sm


@pytest.mark.parametrize(
    ("line", "file", "language"),
    [
        ("nvcc", "a.cpp", "c++"),
        ("nvcc -x cu", "a.cpp", "cuda"),
        ("nvcc --x=cu", "a.txt", "cuda"),
        ("clang++ -xcuda", "a.cc", "cuda"),
        ("cc", "a.c", "c"),
        ("g++", "a.c", "c++"),
        ("hipcc", "a.cpp", "hip"),
        ("hipcc -x c++", "a.cpp", "c++"),
        ("clang++", "a.hip", "hip"),
    ],
)
def test_languages(line, file, language):
    assert read(line, file).language == language


@pytest.mark.parametrize(
    ("line", "toolkit"),
    [
        ("nvcc", None),
        ("/opt/nv/12/bin/nvcc", "/opt/nv/12"),
        ("clang++ --cuda-path=/opt/nv", "/opt/nv"),
        ("c++ -isystem /usr/local/cuda-11.2/targets/x86_64-linux/include", "/usr/local/cuda-11.2"),
        ("c++ -I/usr/local/cuda-13.7/include/cccl", "/usr/local/cuda-13.7"),
        ("c++ -I/v/lib/site-packages/nvidia/cuda_cccl/include", None),
    ],
)
def test_the_toolkit_is_noted_and_its_folders_leave_the_command(line, toolkit):
    command = read(line)
    assert command.toolkit == (toolkit and Path(toolkit))
    assert command.include_dirs == ()


def test_a_toolkit_anywhere_is_known_by_its_headers_and_not_by_its_name(tmp_path):
    make_tree(tmp_path, {"sdk/include/cuda_runtime_api.h": "", "sdk/include/driver_types.h": ""})
    command = read("c++ -Isdk/include -Icuda/include", directory=tmp_path)
    assert command.toolkit == tmp_path / "sdk"
    assert command.include_dirs == (IncludeDir("angle", tmp_path / "cuda/include"),)


def test_a_link_to_nvcc_leads_to_its_toolkit(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/nvcc").symlink_to("../sdk/bin/nvcc")
    assert read([f"{tmp_path}/bin/nvcc"]).toolkit == tmp_path / "sdk"


def test_response_files_nest(tmp_path):
    make_tree(
        tmp_path, {"a.rsp": '\ufeff-I"my dir"\r\n@b.rsp', "b.rsp": "-DB", "c.rsp": "-DC", "d.rsp": "-DD"}
    )
    command = read("nvcc --options-file a.rsp -optf=c.rsp,d.rsp", directory=tmp_path)
    assert command.include_dirs == (IncludeDir("angle", tmp_path / "my dir"),)
    assert command.macros == ("-DB", "-DC", "-DD")


@pytest.mark.parametrize(("name", "cause"), [("loop.rsp", "includes itself"), ("gone.rsp", "is missing")])
def test_a_bad_response_file_is_named(tmp_path, name, cause):
    make_tree(tmp_path, {"loop.rsp": "@loop.rsp"})
    with pytest.raises(InputError, match=f"{name} {cause}"):
        read(f"nvcc @{name}", directory=tmp_path)


def test_a_forced_include_is_searched_for(tmp_path):
    make_tree(tmp_path, {"a.h": "", "inc/b.h": "", "pch.hxx": ""})
    line = "nvcc --pre-include a.h,b.h -Iinc -include cstdint -Xclang -include -Xclang pch.hxx -include-pch x"
    found = [tmp_path / "a.h", tmp_path / "inc/b.h", Path("cstdint"), tmp_path / "pch.hxx"]
    assert list(read(line, directory=tmp_path).forced_includes) == found


def test_dots_after_a_link_lead_where_the_compiler_would_go(tmp_path):
    make_tree(tmp_path, {"disk/build/x": "", "disk/a.cu": ""})
    (tmp_path / "build").symlink_to("disk/build")
    assert read("nvcc", "../a.cu", tmp_path / "build").source == tmp_path / "disk/a.cu"


def test_a_standard_of_the_other_language_is_dropped():
    assert read("nvcc -std c++17 -Xcompiler -fopenmp").dialect == ("-std=c++17", "-fopenmp")
    assert read("nvcc -std=c++17", "a.c").dialect == ()


@pytest.mark.parametrize(
    ("line", "flags"),
    [
        ("nvcc -Xcompiler -O2,-ffast-math", ["-O2", "-Xarch_host", "-ffast-math"]),
        ("nvcc -Xcompiler=-Ofast", ["-O3", "-Xarch_host", "-ffast-math"]),
        ("nvcc -ffinite-math-only", ["-Xarch_host", "-ffinite-math-only"]),
        (
            "nvcc -Xcompiler -ffp-contract=fast --fmad=false",
            ["-ffp-contract=off", "-Xarch_host", "-ffp-contract=fast"],
        ),
        ("clang++ -ffast-math", ["-ffast-math"]),
        (
            "clang++ -Xarch_host -ffast-math -fno-math-errno",
            ["-fno-math-errno", "-Xarch_host", "-ffast-math"],
        ),
    ],
)
def test_the_hosts_flags_stay_off_device_code(line, flags):
    assert ported(read(line))[3:] == flags


def test_a_host_unit_keeps_the_hosts_flags():
    assert "-ffast-math" in ported(read("nvcc -Xcompiler -ffast-math", "a.cpp"))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="x86 flags")
def test_machine_flags_that_clang_knows_are_kept():
    command = read("nvcc -Xcompiler=-mavx2,-march=native,-march=armv8-a,-mno-such,-fno-gnu-unique")
    assert command.dialect == ("-mavx2", "-march=native")


@pytest.mark.parametrize(
    ("flags", "equivalents"),
    [
        ("-dc", ["-fgpu-rdc"]),
        ("--default-stream=per-thread", ["-fgpu-default-stream=per-thread"]),
        ("-DCUDA_API_PER_THREAD_DEFAULT_STREAM", ["-fgpu-default-stream=per-thread"]),
        ("-lineinfo -O 3 -Xcompiler=-fPIC,-Werror", ["-gline-tables-only", "-O3", "-fPIC"]),
        ("-G", ["-g"]),
        ("--fmad=false", ["-ffp-contract=off"]),
        ("--use_fast_math --ftz=false --prec-div=true", ["-fgpu-approx-transcendentals"]),
        ("--extended-lambda -ccbin g++ -maxrregcount 32 --threads 0 -Xptxas -O1 -t4 -ptx", []),
    ],
)
def test_the_port_gets_each_flags_equivalent(flags, equivalents):
    assert ported(read(f"nvcc {flags}")) == ["-x", "hip", "--offload-arch=gfx942", *equivalents]


def test_plain_units_keep_their_language():
    assert ported(read("nvcc -dc --default-stream per-thread", "a.cpp")) == [
        *("-x", "c++", "-D__HIP_PLATFORM_AMD__", "-DHIP_API_PER_THREAD_DEFAULT_STREAM=1")
    ]
    assert ported(read("cc -std=c99", "a.c")) == ["-std=c99", "-D__HIP_PLATFORM_AMD__"]


def test_ported_paths_are_relative_inside_the_port():
    command = read("nvcc -I. -I@x -isystem /opt/lib")

    def relocate(path):
        return "/out" / path.relative_to("/p") if path.is_relative_to("/p") else path

    entry = hip_entry(
        command, relocate, Path("/out/-a.hip"), Path("/out"), "gfx90a", as_hip=False, extra=["-DX"]
    )
    assert (entry["directory"], entry["file"]) == ("/out", "./-a.hip")
    assert entry["arguments"][4:-2] == ["-I.", "-I./@x", "-isystem", "/opt/lib", "-DX"]


HARMFUL = [
    "-fplugin=evil.so",
    "-fpass-plugin=evil.so",
    "-Xclang -load -Xclang evil.so",
    "-Xcompiler=-fplugin=evil.so",
    "-Wp,-MD,evil.d",
    "-MD -MF evil.d",
    "-o evil.o",
    "-B evil",
    "--config=evil.cfg",
    "-ftime-trace=evil",
    "-fmodules-cache-path=evil",
    "--serialize-diagnostics evil",
    "-D@evil.rsp",
    "-std=evil",
    "-march=evil",
    "--offload-arch=evil",
]
HARMLESS = [
    "-DA=1",
    "-U B",
    "-Iinc",
    "-isystem=sys",
    "-std=c++17",
    "-dc",
    "-O2",
    "--use_fast_math",
    "-fopenmp",
]


@seeded
@given(st.lists(st.sampled_from(HARMFUL + HARMLESS), max_size=12), st.sampled_from(["nvcc", "clang++"]))
def test_harmful_flags_vanish_and_take_nothing_with_them(flags, compiler):
    harmless = [flag for flag in flags if flag in HARMLESS]
    assert read(" ".join([compiler, *flags])) == read(" ".join([compiler, *harmless]))


@seeded
@given(st.lists(st.sampled_from(HARMLESS), max_size=8))
def test_a_ported_command_ports_to_itself(flags):
    once = ported(read(" ".join(["nvcc", *flags])))
    assert ported(read(["hipcc", *once], "a.hip")) == once


@seeded
@given(st.lists(st.text("ab -=,\"'\\$\t(é", max_size=8), max_size=6))
def test_splitting_undoes_shell_quoting(words):
    assert split_command(shlex.join(words)) == words


PIECES = st.sampled_from(["-D", "-I", "-x", "-O", "-Xcompiler", "-Wp,", "-std", "-arch", *"=,\"'\\ a(", "cu"])


@seeded
@given(st.lists(st.lists(PIECES, max_size=4).map("".join), max_size=6))
def test_any_arguments_give_a_command_or_a_clear_error(words):
    try:
        command = read(["nvcc", *words])
    except InputError as error:
        assert "quotation" in str(error)
    else:
        assert command is None or all(macro.startswith(("-D", "-U")) for macro in command.macros)
