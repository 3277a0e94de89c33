"""Reads the arguments of nvcc, gcc and clang. Only flags that are listed here survive."""

from __future__ import annotations

import platform
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from astport.inputs.words import split_command, split_list
from astport.model.command import INCLUDE_FLAGS, IncludeKind

PER_THREAD_MACRO = "CUDA_API_PER_THREAD_DEFAULT_STREAM"
PER_THREAD_FLAG = "-fgpu-default-stream=per-thread"
RDC_FLAG = "-fgpu-rdc"
HOST_ONLY = "-Xarch_host"
_HIGHEST_OF_ALL = 90  # the highest that `-arch=all` holds in every CUDA 12

# What nvcc defines for a CUDA unit when it is given these.
IMPLIED_MACROS = {
    "--extended-lambda": "__CUDACC_EXTENDED_LAMBDA__",
    "--expt-relaxed-constexpr": "__CUDACC_RELAXED_CONSTEXPR__",
    "--device-debug": "__CUDACC_DEBUG__",
    RDC_FLAG: "__CUDACC_RDC__",
}

_ALIASES = {
    "--define-macro": "-D",
    "--undefine-macro": "-U",
    "--include-path": "-I",
    "--include-directory": "-I",
    "--system-include": "-isystem",
    "--pre-include": "-include",
    "--include": "-include",
    "-imacros": "-include",
    "--compiler-options": "-Xcompiler",
    "--x": "-x",
    "--std": "-std",
    "--optimize": "-O",
    "--debug": "-g",
    "-G": "--device-debug",
    "-lineinfo": "-gline-tables-only",
    "--generate-line-info": "-gline-tables-only",
    "-noeh": "-fno-exceptions",
    "--no-exceptions": "-fno-exceptions",
    "--ftemplate-depth": "-ftemplate-depth",
    "-dc": RDC_FLAG,
    "--device-c": RDC_FLAG,
    "-fcuda-rdc": RDC_FLAG,
    "--relocatable-device-code": "-rdc",
    "-default-stream": "--default-stream",
    "-fgpu-default-stream": "--default-stream",
    "-use_fast_math": "--use_fast_math",
    "-expt-relaxed-constexpr": "--expt-relaxed-constexpr",
    **dict.fromkeys(
        ("-extended-lambda", "-expt-extended-lambda", "--expt-extended-lambda"), "--extended-lambda"
    ),
    **dict.fromkeys(("--gpu-architecture", "-gencode", "--generate-code", "-code", "--gpu-code"), "-arch"),
    **dict.fromkeys(("--cuda-gpu-arch", "--offload-arch"), "-arch"),
    **{f"-{name}": f"--{name}" for name in ("ftz", "prec-div", "prec-sqrt", "fmad")},
    **dict.fromkeys(("--preprocess", "-M", "-MM", "-cc1", "-dlink", "--device-link"), "-E"),
}

_INCLUDE_KINDS = {flag: kind for kind, flag in INCLUDE_FLAGS.items()}
_LISTS = frozenset({"-D", "-U", "-I", "-isystem", "-include", "-Xcompiler"})
_GLUED = re.compile(r"(-[DUIx]|-isystem(?!-)|-iquote|-idirafter|-include(?!-))=?(.+)", re.DOTALL)
_MACRO_NAME = re.compile(r"[^\W\d]|\$")
_READ_WITH_VALUE = _LISTS | {
    *_INCLUDE_KINDS,
    *("-x", "-std", "-O", "-arch", "-rdc", "--default-stream", "-ftemplate-depth", "--cuda-path"),
    *("--ftz", "--prec-div", "--prec-sqrt", "--fmad"),
}
# A value that is left unread is harmless unless it looks like a flag, as these may.
_DROPPED_WITH_VALUE = re.compile(
    r"-X(?!compiler|preprocessor|arch_host)\S+|--(linker|archive|ptxas|nvlink)-options|--?run-args|-mllvm"
    r"|-o|--output-file|-M[FTQ]"
)

_X86_FEATURES = (
    r"(no-)?(mmx|sse[23]?|ssse3|sse4(\.[12]|a)?|avx2?|avxvnni|fma4?|f16c|bmi2?|popcnt|lzcnt|aes|pclmul|sha|cx16"
    r"|avx512(f|cd|bw|dq|vl|vbmi2?|vnni|bf16|fp16|ifma)|amx-(tile|int8|bf16))"
)
_X86_PROCESSORS = (
    r"native|x86-64(-v[234])?|core2|core-avx2|nocona|nehalem|westmere|(sandy|ivy)bridge|(has|broad)well"
    r"|skylake(-avx512)?|cascadelake|icelake-(client|server)|sapphirerapids|alderlake|znver[1-5]"
)
# clang rejects the flags of another kind of processor.
_MACHINE_FLAGS = {
    "x86_64": rf"-m{_X86_FEATURES}|-march=({_X86_PROCESSORS})",
    "aarch64": r"-march=armv[89](\.[1-5])?-a(\+(crc|crypto|simd|fp16|bf16|dotprod|i8mm|sve2?))*",
}
_STANDARD = re.compile(r"(c|gnu)(\+\+(98|03|0x|11|1y|14|1z|17|2a|20|2b|23|2c|26)|89|90|99|11|17|18|2x|23)")
_DIALECT = re.compile(
    r"-f(no-)?(exceptions|rtti|char8_t|ms-extensions|short-wchar|short-enums|(un)?signed-char|operator-names)"
    r"|-fopenmp(-simd)?|-pthread|-f(template|constexpr|bracket)-depth=\d{1,4}|"
    + _MACHINE_FLAGS.get(platform.machine(), "-march=native")
)
_CODE = re.compile(
    r"-O([0-3sgz]|fast)|-g[0-3]?|-gline-tables-only|-f(PIC|pic|PIE|pie|wrapv|visibility-inlines-hidden)"
    r"|-fvisibility=(default|hidden|protected)|-fno-strict-aliasing|-f(no-)?omit-frame-pointer"
)
# These change answers. nvcc gives them to the host's compiler alone, and clang to both sides.
_SEMANTICS = re.compile(
    r"-fstrict-aliasing|-ffp-contract=(on|off|fast)|-f(no-)?(fast-math|math-errno|finite-math-only)"
)

_FLUSH = "-fgpu-flush-denormals-to-zero"
_ROUGH_DIVISION = "-fno-hip-fp32-correctly-rounded-divide-sqrt"
_ROUGH_FUNCTIONS = "-fgpu-approx-transcendentals"
_DEVICE_FLAGS = frozenset({RDC_FLAG, _FLUSH, _ROUGH_DIVISION, _ROUGH_FUNCTIONS})
_FAST_MATH = {"--ftz": "true", "--prec-div": "false", "--prec-sqrt": "false"}


@dataclass
class Flags:
    """What a compiler's arguments say. Paths are still as they were written."""

    include_dirs: list[tuple[IncludeKind, str]] = field(default_factory=list)
    macros: list[str] = field(default_factory=list)
    forced_includes: list[str] = field(default_factory=list)
    architectures: list[int] = field(default_factory=list)
    dialect: list[str] = field(default_factory=list)
    code_flags: list[str] = field(default_factory=list)
    host_flags: list[str] = field(default_factory=list)
    switches: set[str] = field(default_factory=set)
    settings: dict[str, str] = field(default_factory=dict)  # the last value of -x, -std and the like

    @property
    def device_flags(self) -> list[str]:
        chosen = self.switches & _DEVICE_FLAGS
        settings = self.settings
        if "--use_fast_math" in self.switches:
            chosen.add(_ROUGH_FUNCTIONS)
            settings = _FAST_MATH | settings
        if settings.get("--ftz") == "true":
            chosen.add(_FLUSH)
        # HIP has one switch for both, so it stays precise unless neither has to be.
        if settings.get("--prec-div") == settings.get("--prec-sqrt") == "false":
            chosen.add(_ROUGH_DIVISION)
        if settings.get("--fmad") == "false":
            chosen.add("-ffp-contract=off")
        if self.per_thread_streams:
            chosen.add(PER_THREAD_FLAG)
        return sorted(chosen)

    @property
    def per_thread_streams(self) -> bool:
        return self.settings.get("--default-stream") == "per-thread"


def read_flags(arguments: Sequence[str], *, nvcc: bool, into: Flags | None = None) -> Flags:
    flags = into or Flags()
    previous = ""
    for name, value in _options(arguments, nvcc):
        if name == "-O" and value:
            name, value = name + value, None
        if value is None:
            _read_switch(flags, name, is_for_host=nvcc or previous == HOST_ONLY)
        elif value:
            _read_value(flags, name, value)
        previous = name
    return flags


def _options(arguments: Sequence[str], nvcc: bool) -> Iterator[tuple[str, str | None]]:
    """Each option under one name, with its value if it is one that astport reads. Lists are unwrapped."""
    words = iter(_without_clang_wrappers(arguments))
    for word in words:
        spelled, equals, value = word.partition("=")
        name = _ALIASES.get(spelled, spelled)
        if word == "-O" and not nvcc:
            name, value = "-O", "1"
        elif name in _READ_WITH_VALUE:
            value = value if equals else next(words, "")
        elif word.startswith("-Wp,"):
            yield from _options(word.split(",")[1:], nvcc=False)
            continue
        elif glued := _GLUED.fullmatch(word):
            name, value = glued.groups()
        else:
            if not equals and _DROPPED_WITH_VALUE.fullmatch(word):
                next(words, "")
            yield (word if equals else name), None
            continue
        items = split_list(value) if name in _LISTS and (nvcc or name == "-Xcompiler") else [value]
        if name == "-Xcompiler":
            yield from _options([word for item in items for word in _host_words(item)], nvcc=False)
        else:
            yield from ((name, item) for item in items)


def _host_words(item: str) -> list[str]:
    """nvcc hands the item to a shell. Some build files also quote a whole list once too often."""
    words = split_command(item)
    if len(words) == 1 and item[0] in "\"'" and not words[0].startswith(("-D", "-I")):
        return words[0].replace(",", " ").split()
    return words


def _without_clang_wrappers(arguments: Sequence[str]) -> Sequence[str]:
    """CMake writes `-Xclang -include -Xclang FILE` for a precompiled header."""
    if "-Xclang" not in arguments:
        return arguments
    words = list(arguments)
    for position in reversed(range(len(words) - 3)):
        if words[position : position + 3] == ["-Xclang", "-include", "-Xclang"]:
            words[position : position + 3] = ["-include"]
    return words


def _read_switch(flags: Flags, name: str, *, is_for_host: bool) -> None:
    if name.startswith("-fopenmp="):
        name = "-fopenmp"
    if _DIALECT.fullmatch(name):
        flags.dialect.append(name)
    elif name == "-Ofast" and is_for_host:
        flags.code_flags.append("-O3")
        flags.host_flags.append("-ffast-math")
    elif _SEMANTICS.fullmatch(name):
        (flags.host_flags if is_for_host else flags.code_flags).append(name)
    elif _CODE.fullmatch(name):
        flags.code_flags.append(name)
    else:
        flags.switches.add(name)
        if name == "--device-debug":
            flags.code_flags.append("-g")


def _read_value(flags: Flags, name: str, value: str) -> None:
    if name in _INCLUDE_KINDS:
        flags.include_dirs.append((_INCLUDE_KINDS[name], value))
    elif name == "-D" and value.partition("=")[0] == PER_THREAD_MACRO:
        flags.settings["--default-stream"] = "per-thread"
    elif name in ("-D", "-U"):
        # clang would read `-D@FILE` as a response file, and so pass the allow-list by.
        if _MACRO_NAME.match(value):
            flags.macros.append(name + value)
    elif name == "-include":
        flags.forced_includes.append(value)
    elif name == "-arch":
        flags.architectures += map(int, re.findall(r"(?:sm|compute|lto)_(\d{2,3})", value))
        if gfx := re.match(r"gfx[0-9a-f]+(:(xnack|sramecc)[+-])*", value):
            flags.settings.setdefault("gfx", gfx[0])
        if value in ("all", "all-major"):
            flags.architectures.append(_HIGHEST_OF_ALL)
    elif name == "-rdc":
        (flags.switches.add if value == "true" else flags.switches.discard)(RDC_FLAG)
    elif name == "-ftemplate-depth":
        _read_switch(flags, f"{name}={value}", is_for_host=False)
    elif name != "-std" or _STANDARD.fullmatch(value):
        flags.settings[name] = value
