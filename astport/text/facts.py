"""What a parse tells of a file. Each fact sits at the byte offset where its text is spelled.

Text that is parsed several times (a header, a macro's body) gathers a fact from each time, so a
pass may find several at one offset, and acts only where they agree.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple, TypeVar, cast


class Origin(IntEnum):
    TOOLKIT = 0  # declared by CUDA or one of its libraries
    PROJECT = 1
    OTHER = 2  # the standard library, or a third party
    BORROWED = 3  # an opaque type that the project declares so as not to include the toolkit's header


class Category(IntEnum):
    OTHER = 0
    INTEGER = 1  # bool and the character types too
    FLOATING = 2
    ENUM = 3
    POINTER = 4
    ARRAY = 5
    RECORD = 6
    FUNCTION = 7
    REFERENCE = 8
    DEPENDENT = 9  # it depends on a template parameter


class Type(NamedTuple):
    spelling: str  # with its typedefs: "const CUdeviceptr"
    canonical: str  # without typedefs and without top-level const: "unsigned long long"
    category: Category
    size: int  # in bytes; 0 if unknown


class Reference(NamedTuple):
    """A watched name, and the declaration that it resolves to."""

    offset: int
    name: str  # qualified as the catalog does: "cub::BlockReduce", "cudaDeviceProp::major"
    origin: Origin


class Declaration(NamedTuple):
    """The project declares a watched name here."""

    offset: int
    name: str  # qualified
    is_global: bool  # at namespace scope or a macro, and not a member or a local


class Argument(NamedTuple):
    start: int  # the offset of its first token in the file where the call is expanded
    type: Type  # as written, before any implicit conversion
    parameter: Type | None  # None where the callee is not certain
    literal: str = ""  # the value of a number literal, "0" for a null pointer
    cast: str = ""  # for a launch: the parameter's type, spelled as is valid at the call
    template_index: int = -1  # which template parameter of the kernel the parameter's type is


class Call(NamedTuple):
    """A call of a toolkit function with a watched name, at that name."""

    offset: int
    name: str
    arguments: tuple[Argument, ...]  # those that are written


class Launch(NamedTuple):
    """A kernel launch, at its `<<<`."""

    offset: int
    configuration: tuple[Argument, ...]
    arguments: tuple[Argument, ...]
    is_statement: bool
    may_need_adl: bool  # if its name is unqualified, the arguments' namespaces may find the kernel
    casts_are_safe: bool  # casts cannot change which kernel is chosen


class Diagnostic(NamedTuple):
    """An error from clang."""

    offset: int
    option: str  # the flag that names it, such as "-Wregister"
    message: str

    @property
    def missing_header(self) -> str:
        name, found, _ = self.message.partition("' file not found")
        return name[1:] if found else ""


class Conversion(NamedTuple):
    """An expression that needs a cast once a handle, an integer in CUDA, is a pointer."""

    offset: int
    end: int
    to: str  # "integer", "handle" or "pointer" to one; "in place" if it is updated; "hidden" in a macro
    handle: str  # the handle's type: "CUdeviceptr"


class Construction(NamedTuple):
    """An expression from which a half, a bfloat16, a dim3 or a uint3 is made."""

    offset: int
    end: int
    source: str  # its canonical type
    target: str


class MissingSpaces(NamedTuple):
    """A function's declaration, at its name, lacks qualifiers that another of its declarations has."""

    offset: int
    spaces: tuple[str, ...]  # such as "__device__"


class Operator(NamedTuple):
    """The project declares an operator that is no member, at its `operator`."""

    offset: int
    operands: tuple[Type, ...]  # less any reference
    is_first: bool  # it was not declared before, and this is at namespace scope


class Run(NamedTuple):
    """Values of a list that fill one vector without braces of their own."""

    first: int
    length: int
    vector: str


class VectorList(NamedTuple):
    """A list in braces that fills vectors such as `float2`, at its `{`.

    With neither `vector` nor `runs`, its type depends on a template parameter.
    """

    offset: int
    size: int  # how many values it has
    vector: str  # its own type, if that is a vector
    runs: tuple[Run, ...]


Fact = (
    Reference
    | Declaration
    | Call
    | Launch
    | Diagnostic
    | Conversion
    | Construction
    | MissingSpaces
    | Operator
    | VectorList
)
F = TypeVar("F", bound=Fact)


class Facts:
    """The facts of one file, from every parse that saw it."""

    def __init__(self, facts: Iterable[Fact] = ()) -> None:
        self._by_kind: defaultdict[type, defaultdict[int, set[Fact]]] = defaultdict(lambda: defaultdict(set))
        for fact in facts:
            self._by_kind[type(fact)][fact.offset].add(fact)

    def at(self, kind: type[F], offset: int) -> list[F]:
        found = self._by_kind[kind].get(offset, ())
        return cast(list[F], sorted(found, key=repr) if len(found) > 1 else list(found))

    def all(self, kind: type[F]) -> list[F]:
        return [fact for offset in sorted(self._by_kind[kind]) for fact in self.at(kind, offset)]
