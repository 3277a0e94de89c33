"""The nodes that passes visit. libclang fills them for live code, and the token parser for the rest.

Parentheses and built-in implicit conversions have no node. A field that is marked "syntax" is filled by
the token parser alone: `Tree.syntax` finds that node for one of libclang's.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from enum import Enum, IntEnum, auto
from typing import Any, ClassVar, NamedTuple, TypeVar, cast, dataclass_transform

from astport.model import Edit, Span
from astport.tree.types import UNKNOWN, Type

HOST, DEVICE, GLOBAL = "__host__", "__device__", "__global__"
THROW = "throw"  # as the name of an operator, and of what an error is about
_Class = TypeVar("_Class")


class Origin(IntEnum):
    TOOLKIT = 0  # CUDA, or one of its libraries
    PROJECT = 1
    OTHER = 2  # the standard library, or a third party
    BORROWED = 3  # an opaque type that the project declares so as not to include the toolkit's header


class Entity(IntEnum):
    VARIABLE = 0  # or a field
    FUNCTION = 1
    TYPE = 2
    ENUMERATOR = 3
    NAMESPACE = 4
    MACRO = 5


class Declaration(NamedTuple):
    """What a name resolves to."""

    name: str  # qualified as in the catalog: "cub::BlockReduce", "cudaDeviceProp::major"
    entity: Entity
    origin: Origin
    at: int  # tells apart declarations of one name
    is_global: bool  # at namespace scope, or a macro
    type: Type = UNKNOWN
    value: int | None = None  # of an integer constant
    is_shared: bool = False  # a __shared__ variable


class Context(NamedTuple):
    """What encloses a node."""

    path: str = ""  # the file that spans count in; empty for the token parser's nodes
    namespace: str = ""
    spaces: frozenset[str] = frozenset()  # the function's execution spaces, as far as they are written
    is_template: bool = False  # or a generic lambda, or an instantiation
    is_instantiation: bool = False
    is_internal: bool = False  # syntax: in a namespace with no name

    @property
    def on_device(self) -> bool:
        return DEVICE in self.spaces or GLOBAL in self.spaces

    @property
    def is_device_only(self) -> bool:
        return self.on_device and HOST not in self.spaces


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def node_class(kind: type[_Class]) -> type[_Class]:
    """A dataclass that only the type checker keeps frozen, since frozen ones are slow to build."""
    made: Any = dataclass(eq=False, slots=True)(kind)
    values = operator.attrgetter(*(each.name for each in fields(made)))
    made.__reduce__ = lambda node: (made, values(node))  # pickle's own way also writes each field's name
    return cast("type[_Class]", made)


@node_class
class Node:
    span: Span  # as written. All that one macro's body supplies has the span of the macro's use
    at: int  # the anchor: where its name or first token is spelled, which may be in a macro's body
    context: Context
    type: Type = UNKNOWN
    children: tuple[Node, ...] = ()
    name: str = ""  # qualified; of an operator, its symbol

    LINKS: ClassVar[tuple[str, ...]] = ()  # the fields that name some of the children again

    @property
    def is_typed(self) -> bool:
        """Whether libclang filled it."""
        return bool(self.context.path)

    @property
    def word(self) -> str:
        """The last component of its name."""
        return self.name.rpartition(":")[2]


class Role(IntEnum):
    USE = auto()
    MEMBER = auto()  # after `.` or `->`; its child is the object
    QUALIFIER = auto()  # before `::`, or what a using-directive or a namespace alias names
    TAGGED = auto()  # after `struct`, `class`, `union` or `enum`
    DECLARED = auto()
    VALUE_TESTED = auto()  # read by an #if
    DEFINED_TESTED = auto()  # the operand of `defined` or #ifdef
    DEFINED = auto()  # the name in a #define or an #undef


@node_class
class NameUse(Node):
    """A name, anchored at its last component. An overload set gives one for each scope and origin."""

    declaration: Declaration | None = None
    role: Role = Role.USE


@node_class
class Literal(Node):
    value: int | float | None = None  # None for a string; 0 for a null pointer


@node_class
class Call(Node):
    """A call, anchored at the callee's name. The children are the callee and the written arguments."""

    declaration: Declaration | None = None
    slots: tuple[Span, ...] = ()  # syntax: each argument's text
    destinations: tuple[Type, ...] = ()  # what the arguments of an `emplace` and its kin initialise
    ends: tuple[Type, ...] = ()  # the same, through a pointer to a function or the project's own wrapper

    @property
    def arguments(self) -> tuple[Node, ...]:
        return self.children[1:]


@node_class
class OperatorCall(Node):
    """A built-in or overloaded operator on its children, anchored at the end of the first.

    A subscript is named "[]", and a conditional "?".
    """

    declaration: Declaration | None = None
    ends: tuple[Type, ...] = ()  # as a call's, for the operands of `()` after the first


@node_class
class Conversion(Node):
    """A cast, or a call of a converting function. It is anchored at its child, and named by its keyword."""

    is_explicit: bool = False
    target: Span | None = None  # syntax: the text of the type


class Run(NamedTuple):
    """Values of a list that fill one member without braces of their own."""

    first: int
    length: int
    member: Type


@node_class
class InitList(Node):
    """Values in braces, anchored at the `{`."""

    members: tuple[Type, ...] = ()  # the type that each value initialises, where braces are not left out
    runs: tuple[Run, ...] = ()  # of the innermost records whose braces are left out
    slots: tuple[Span, ...] = ()  # syntax: each value's text, without a designator or a `...`
    designators: tuple[Span | None, ...] = ()  # syntax: each value's `.x = `
    target: Span | None = None  # syntax: the `T` of `T{...}`


@node_class
class Launch(Node):
    """A kernel launch, anchored at its `<<<`. The children are the kernel, then the two lists of values."""

    configuration: tuple[Node, ...] = ()
    arguments: tuple[Node, ...] = ()
    parameters: tuple[Type, ...] = ()  # empty if a cast could change which kernel is chosen
    casts: tuple[str | int, ...] = ()  # each parameter's type as valid here, or its template argument
    is_statement: bool = False
    may_need_adl: bool = False  # the arguments' namespaces may find the kernel
    slots: tuple[Span, ...] = ()  # syntax: the text of each child
    closing: int = 0  # syntax: the offset of the `>>>`
    is_called: bool = True  # syntax: false if a macro's user supplies the arguments

    LINKS = ("configuration", "arguments")


@node_class
class Declarator(Node):
    """What variables and functions share. It is anchored at its name."""

    declaration: Declaration | None = None
    specifiers: Mapping[bytes, Span] = field(default_factory=dict)  # syntax: `static`, `alignas(8)`
    head: int = 0  # syntax: where a specifier can go
    name_span: Span = Span(0, 0)  # syntax: the name with its qualifiers


@node_class
class Variable(Declarator):
    """A variable, a parameter, a field or a member's initialiser. Its child is the initial value."""

    is_binding: bool = False  # `auto [x, y] = ...`
    type_start: int = 0  # syntax
    is_alone: bool = True  # syntax: its declaration declares nothing else


@node_class
class Function(Declarator):
    """A function or a lambda. Its type is the result's, and its context is that of its body."""

    parameters: tuple[Variable, ...] = ()
    body: Node | None = None
    is_member: bool = False
    is_first: bool = True  # it was not declared before, and is no friend
    template: tuple[Variable, ...] | None = None  # syntax: its own template parameters
    qualifiers: tuple[bytes, ...] = ()  # syntax: the words after the parameters

    LINKS = ("parameters", "body")


@node_class
class Specialisation(Node):
    """The name in `template <> ...`. Its type holds the template arguments. Syntax only."""


@node_class
class HandleParameter(Node):
    """A template's parameter that some use binds to a handle. It has the template's name and anchor."""

    position: int = 0
    handle: str = ""


@node_class
class Aside(Node):
    """An expression that is no operand and no initial value, such as a template argument. It is the child."""


@node_class
class Block(Node):
    """Statements in order, or any other construct whose parts need no names."""


@node_class
class Branch(Node):
    """An `if` or a `switch`, by its name. The children are the condition, the body and any `else`."""


@node_class
class Loop(Node):
    start: Node | None = None
    condition: Node | None = None
    body: Node | None = None

    LINKS = ("start", "condition", "body")


@node_class
class Case(Node):
    """A `case` label, whose child is the value. Syntax only."""


@node_class
class Return(Node):
    pass


@node_class
class Asm(Node):
    """An asm statement. The children are its operands."""

    text: bytes = b""


class ErrorKind(Enum):
    OTHER = auto()
    MISSING_HEADER = auto()
    UNDECLARED = auto()
    MISSING_KEYWORD = auto()
    UNCALLED_MEMBER = auto()
    NEEDLESS_TEMPLATE = auto()
    EXTRA_QUALIFIER = auto()
    BAD_UNROLL = auto()
    SECOND_UNROLL = auto()
    LOCAL_SPACE = auto()
    POINTER_ORDERED = auto()
    EXTERN_SHARED = auto()
    SHARED_CONSTRUCTOR = auto()
    AMBIGUOUS_PAIR = auto()
    NARROWING = auto()
    UNMATCHED_DECLARATION = auto()
    MISSING_SPACES = auto()
    WRONG_SIDE = auto()
    HOST_FUNCTION = auto()  # device code uses one
    HOST_CALL = auto()  # the same, where the span is a call that has no other callee
    NO_OVERLOAD = auto()
    CLASH = auto()
    REDECLARED = auto()  # a forward declaration of a library's class
    HOST_ARTEFACT = auto()


@node_class
class ClangError(Node):
    kind: ErrorKind = ErrorKind.OTHER
    message: str = ""
    arguments: tuple[str, ...] = ()  # the names and types that the message is about
    fix_its: tuple[Edit, ...] = ()
    has_flag: bool = False  # a -W option names it, so it does not follow from another error


N = TypeVar("N", bound=Node)
ASSIGNMENTS = frozenset(("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="))
COMPARISONS = frozenset(("==", "!=", "<", "<=", ">", ">="))
FOLDED: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv, "|": operator.or_,
    "&": operator.and_, "<<": lambda a, b: a << (b & 63), ">>": lambda a, b: a >> (b & 63),
}  # fmt: skip


def walk(node: Node) -> Iterator[Node]:
    """A node and all below it, each before its children, in source order."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += node.children[::-1]


def descendants(node: Node, kind: type[N]) -> Iterator[N]:
    return (each for each in walk(node) if isinstance(each, kind))


def constant(node: Node) -> int | None:
    """The value of an integer constant expression. None for any other."""
    match node:
        case Literal(value=int(value)):
            return value
        case NameUse(declaration=Declaration(value=known)):
            return known
        case Conversion(children=[operand]) | InitList(children=[operand]):
            return constant(operand)
        case OperatorCall(name="-" | "~" as symbol, children=[operand]):
            given = constant(operand)
            return None if given is None else -given if symbol == "-" else ~given
        case OperatorCall(name=symbol, children=[left, right]) if symbol in FOLDED:
            if (b := constant(right)) is not None and (a := constant(left)) is not None:
                return FOLDED[symbol](a, b) if b or symbol != "/" else None
    return None
