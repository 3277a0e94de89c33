"""The names that mean something outside a program: to C++, CUDA, HIP or a profile."""

import csv
import re
from functools import cache
from pathlib import Path

from respelling.lexer import WORD

from astport.target.behaviour import BEHAVIOUR
from astport.target.toolkit import wheel_toolkit

MAPPINGS = Path(__file__).parents[2] / "mappings"


def _words(text):
    return frozenset(text.split())


BUILTIN_TYPES = _words("bool char double float int long short signed unsigned")
SPECIFIERS = _words(
    "const constexpr explicit extern friend inline mutable register static thread_local typedef virtual "
    "volatile"
)
KEYWORDS = BUILTIN_TYPES | SPECIFIERS
KEYWORDS |= _words(
    "alignas alignof and asm auto break case catch class const_cast continue decltype default define defined "
    "delete do dynamic_cast else enum false final for goto if namespace new noexcept not nullptr operator or "
    "override private protected public reinterpret_cast return sizeof static_assert static_cast struct "
    "switch template this throw true try typeid typename union using void while xor"
)
LIBRARY_TYPE = re.compile(
    r"(u?(char|short|int|long|longlong)|float|double)[1-4]|dim3|(__)?half2?|(__)?nv_bfloat162?"
    r"|size_t|u?int\d+_t|(cu|nv)[a-z]+[A-Z]\w*_t|CU[a-z]\w+|cu(Float|Double)?Complex|curandState"
    r"|cuda(DataType|DeviceAttr|DeviceProp|GraphConditionalHandle|MemLocation|MemcpyKind)|cufftHandle"
)
_BUILTIN_NAMES = _words("main threadIdx blockIdx blockDim gridDim warpSize min max")
_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
_CONDITION = re.compile(r"# *(?:el)?if(?:\\\n|.)*")


def is_reserved(name):
    """Returns whether a name has its meaning even where the program declares it."""
    return name.startswith("_") or name in _reserved() or bool(LIBRARY_TYPE.fullmatch(name))


def headers_spell(name):
    """Returns whether CUDA's headers hold a name at all. Through libcu++ they cover the standard library."""
    return name in _header_words()[0]


def headers_test(name):
    """Returns whether an #if in CUDA's headers reads a name."""
    return name in _header_words()[1]


@cache
def _reserved():
    names = {*KEYWORDS, *_BUILTIN_NAMES, *BEHAVIOUR["clashes"]["leaked-types"]}
    for table in MAPPINGS.rglob("*.tsv"):
        rows = csv.DictReader(table.read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
        names.update(row.get(column) for row in rows for column in ("name", "twin"))
    for profile in MAPPINGS.glob("profiles/*.toml"):
        names.update(WORD.findall(re.sub(r"#.*", "", profile.read_text())))
    return names


@cache
def _header_words():
    spelled, tested = set(), set()
    for folder in wheel_toolkit().folders:
        for header in Path(folder).rglob("*"):
            if header.is_file() and not header.suffix.startswith(".py"):
                text = _COMMENT.sub(" ", header.read_text("latin-1"))
                spelled.update(WORD.findall(text))
                tested.update(WORD.findall(" ".join(_CONDITION.findall(text))))
    return spelled, tested
