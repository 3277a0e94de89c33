"""Keeps the meaning of code that uses an enumerator as a number, where its equivalent has another.

Values keep ROCm's numbers wherever they are stored or passed on, so what only carries them needs no edit.
CUDA's number is put back where one is read as a number, and a number is converted where it becomes one.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from astport.model import Finding, Fix, Severity, Span, codes, replace, wrap
from astport.passes.base import Pass, visits
from astport.passes.file import File
from astport.passes.libraries.numbering import ENUMERATIONS, Holders, Numbering, enumeration_of, holds_number
from astport.passes.libraries.zeroed import NUMBERS_HEADER, mend_zeroed
from astport.target.behaviour import BEHAVIOUR
from astport.text import Source
from astport.tree.nodes import (
    ASSIGNMENTS,
    COMPARISONS,
    Branch,
    Call,
    Case,
    Conversion,
    Function,
    InitList,
    Launch,
    Literal,
    Loop,
    NameUse,
    Node,
    OperatorCall,
    Origin,
    Variable,
    constant,
    descendants,
)
from astport.tree.types import TypeKind

_DATA = BEHAVIOUR["enumerators"]
_ARITHMETIC = ("+", "-", "*", "/", "%", "<<", ">>", "^", "~", "|", "&")
_LONGEST_TABLE = 12


class Way(Enum):
    TO_CUDA = auto()  # an enumerator is read as a number
    TO_HIP = auto()  # a number is read as an enumerator
    TRUTH = auto()
    UNSEEN = auto()  # a number passes to or from code that may count either way
    STEPPED = auto()


class Need(NamedTuple):
    value: Node
    way: Way
    numbering: Numbering


@visits(Source)
def keep_numbers(file: File, source: Source) -> Iterator[Fix | Finding]:
    named = (enumeration_of(file.catalog.get(word)) for word in file.active_words)
    if not (file.has_type(ENUMERATIONS) or not ENUMERATIONS.isdisjoint(named)):
        return
    groups = (*file.tree.groups(Function), *file.tree.groups(Variable), *file.tree.groups(Call))
    typed = (each for group in groups for each in group if each.context.path == str(source.path))
    nodes = _with_owners([*(each for each in typed if not each.context.is_instantiation), *file.tree.roots])
    holders = Holders(file, nodes)
    found = [(need, node) for node, owner in nodes for need in _Reader(file, holders).needs(node, owner)]
    in_macros = {need.numbering for need, _ in found if file.in_macro(need.value.span.start)}
    for need, user in found:
        is_hidden = not file.is_whole(need.value.span) or any(
            each.span == user.span for each in user.children if each.is_typed and user is not need.value
        )
        is_guess = not user.is_typed and need.way is Way.UNSEEN and file.tree.is_parsed(user.at)
        if is_guess or (is_hidden and need.numbering in in_macros):
            continue
        if file.is_first("renumbered", need.value.span, need.way is Way.TO_CUDA):
            yield from _mend(file, need, is_hidden)
    yield from mend_zeroed(file, holders, [node for node, _ in nodes])


def _with_owners(roots: list[Node]) -> list[tuple[Node, Function | None]]:
    """Each node once, with the function that it is in. libclang's come first."""
    owners: dict[Node, Function | None] = {}
    pending: list[tuple[Node, Function | None]] = [(each, None) for each in roots[::-1]]
    while pending:
        node, owner = pending.pop()
        if node not in owners:
            owners[node] = owner
            pending += [(each, node if isinstance(node, Function) else owner) for each in node.children[::-1]]
    return list(owners.items())


class _Reader:
    def __init__(self, file: File, holders: Holders) -> None:
        self._file, self._holders = file, holders

    def needs(self, node: Node, owner: Function | None) -> Iterator[Need]:
        """What the operands of one node need."""
        match node:
            case Branch(name="switch", children=[condition, *_]):
                yield from self._switch(node, condition)
            case Branch(children=[condition, *_]) | Loop(condition=Node() as condition):
                yield from self._read(Way.TRUTH, condition)
            case OperatorCall():
                yield from self._operator(node)
            case Conversion(children=[operand]) | InitList(children=[operand]):
                yield from self._conversion(node, operand)
        for value, kind, place in self._holders.stores(node, owner):
            target = self._holders.of_type(kind)
            if kind.value.name == "bool":
                yield from self._read(Way.TRUTH, value)
            elif target and self._file.is_c and value.type.is_number:
                yield from self._as_enumerator(value, target)
            elif holds_number(kind) and not place and _calls_the_project(node):
                yield from (each for each in self._read(Way.UNSEEN, value) if not each.numbering.is_status)

    def _read(self, way: Way, *values: Node) -> Iterator[Need]:
        return (Need(each, way, numbering) for each in values if (numbering := self._holders.of(each)))

    def _operator(self, node: OperatorCall) -> Iterator[Need]:
        symbol, operands = node.name, node.children
        if symbol == "[]" and len(operands) == 2:
            taken = node.declaration.type.arguments[:1] if node.declaration else ()
            if operands[0].type.value.pointee or any(each.kind is TypeKind.INTEGER for each in taken):
                needs = self._read(Way.TO_CUDA, operands[1])
                yield from (each for each in needs if not self._designates(each.numbering))
        elif node.declaration or not all(each.type.value.is_number or self._is_enum(each) for each in operands):
            yield from self._read(Way.TRUTH, operands[0]) if symbol == "?" else ()
        elif symbol in ("!", "&&", "||", "?"):
            yield from self._read(Way.TRUTH, *operands[: 1 if symbol == "?" else 2])
        elif symbol in COMPARISONS and len(operands) == 2:
            yield from self._comparison(symbol, *operands)
        elif symbol in ("++", "--") or symbol in ASSIGNMENTS - {"=", "|=", "&="}:
            yield from (each for each in self._read(Way.STEPPED, operands[0]) if not each.numbering.is_shifted)
            yield from self._read(Way.TO_CUDA, *operands[1:])
        elif symbol in _ARITHMETIC and not self._holders.of(node) and (symbol, len(operands)) != ("&", 1):
            is_flag = symbol in ("|", "&")  # statuses are or-ed together, to be tested for 0
            needs = self._read(Way.TO_CUDA, *operands)
            yield from (each for each in needs if not (is_flag and each.numbering.is_status))

    def _is_enum(self, value: Node) -> bool:
        return value.type.value.kind is TypeKind.ENUM or self._holders.of(value) is not None

    def _designates(self, numbering: Numbering) -> bool:
        """A table that is filled as `{[CUBLAS_OP_N] = ...}` has its entries at ROCm's numbers."""
        source = self._file.source
        tokens = source.find(*(each.symbol.name.encode() for each in numbering.members))
        return any(source.words[at - 2] in (b"{", b",") and source.words[at - 1] == b"[" for at in tokens)

    def _comparison(self, symbol: str, left: Node, right: Node) -> Iterator[Need]:
        first, second = self._holders.of(left), self._holders.of(right)
        numbering, number = (first, right) if first else (second, left)
        is_equality = symbol in ("==", "!=")
        if numbering is None or (first == second and (is_equality or numbering.is_shifted)):
            return
        if is_equality and not (first and second):
            yield from self._as_enumerator(number, numbering)
        elif first and second or isinstance(number, Literal):
            if not (numbering.is_status and 0 in (constant(left), constant(right))):
                yield from self._read(Way.TO_CUDA, left, right)
        elif numbering.is_disjoint:
            yield from (Need(each, Way.TO_CUDA, numbering) for each in (left, right))
        elif not numbering.is_status:
            yield Need(number, Way.UNSEEN, numbering)

    def _conversion(self, node: Node, operand: Node) -> Iterator[Need]:
        source, target, kind = self._holders.of(operand), self._holders.of_type(node.type), node.type.value
        if source and target and _twin(self._file, source) == _twin(self._file, target):
            return
        if kind.name == "bool":
            yield from self._read(Way.TRUTH, operand)
        elif kind.kind is TypeKind.FLOATING or (kind.kind is TypeKind.ENUM and self._file.catalog.has(kind.name)):
            yield from self._read(Way.TO_CUDA, operand)
        elif source and kind.kind is TypeKind.ENUM and not source.is_status:
            yield Need(operand, Way.UNSEEN, source)  # the project's enumerators may be defined as CUDA's
        if target and source:
            yield Need(operand, Way.TO_HIP, target)
        elif target:
            yield from self._as_enumerator(operand, target)

    def _as_enumerator(self, number: Node, numbering: Numbering) -> Iterator[Need]:
        if self._holders.of(number):
            return
        if numbering.is_disjoint or self._is_counted(number):
            yield Need(number, Way.TO_HIP, numbering)
        elif not numbering.is_status:
            yield Need(number, Way.UNSEEN, numbering)

    def _is_counted(self, number: Node) -> bool:
        """Whether an integer is surely no enumerator that was only stored."""
        if isinstance(number, NameUse) and number.declaration and not number.declaration.is_global:
            variable = self._file.tree.written(Variable, number.declaration.at)
            is_counter = variable and any(
                isinstance(each, Loop) and each.start and each.start.span.holds(variable.at)
                for each in self._file.tree.ancestors(variable)
            )
            if variable and is_counter and all(isinstance(each, Literal) for each in variable.children):
                return True
        if isinstance(number, OperatorCall) and number.name == "?":
            return all(map(self._is_counted, number.children[1:]))
        is_computed = isinstance(number, OperatorCall) and number.name in _ARITHMETIC and len(number.children) > 1
        return is_computed or isinstance(number, Literal) or number.type.value.name == "bool"

    def _switch(self, switch: Branch, condition: Node) -> Iterator[Need]:
        tree = self._file.tree
        written = next((each for each in tree.starting_at(switch.span.start) if isinstance(each, Branch)), None)
        labels = [
            case.children[0]
            for case in (descendants(written, Case) if written else ())
            if case.children
            and next(e for e in tree.ancestors(case) if isinstance(e, Branch) and e.name == "switch") is written
        ]
        if numbering := self._holders.of(condition):
            for label in labels:
                yield from self._as_enumerator(label, numbering)
        elif condition.type.value.is_number and (numbering := next(filter(None, map(self._holders.of, labels)), None)):
            yield from self._as_enumerator(condition, numbering)
            for label in labels if numbering.is_disjoint else ():
                yield from self._as_enumerator(label, numbering)


def _calls_the_project(node: Node) -> bool:
    callee = node.children[0] if isinstance(node, Call | Launch) else None
    return isinstance(callee, NameUse) and bool(callee.declaration and callee.declaration.origin is Origin.PROJECT)


def _twin(file: File, numbering: Numbering) -> str | None:
    symbol = file.catalog.get(numbering.name)
    return symbol.hip_name if symbol else None


def _mend(file: File, need: Need, is_hidden: bool) -> Iterator[Fix | Finding]:
    value, way, numbering = need
    span, example = value.span, numbering.moved[0]
    reason = (
        f"`{numbering.name}` has other numbers in ROCm: "
        f"`{example.symbol.name}` is {example.cuda}, and `{example.symbol.hip_name}` is {example.hip}"
    )
    member = numbering.at(0 if way is Way.TRUTH else value.value if isinstance(value, Literal) else None)
    if member is None and (way is Way.TRUTH or (way is Way.TO_HIP and isinstance(value, Literal))):
        return
    named = file.symbol(value) if isinstance(value, NameUse) and way is Way.TO_CUDA else None
    if way is Way.UNSEEN:
        message = f"{reason}. astport cannot see which of them this number is meant as"
        yield _finding(file, span, numbering, message, Severity.REVIEW)
    elif is_hidden or way is Way.STEPPED:
        yield _finding(file, span, numbering, reason)
    elif member and way is Way.TRUTH:
        yield Fix(reason, wrap(span, b"((", f") != {member.symbol.hip_name})".encode(), outer=True))
    elif member:
        yield Fix(reason, (replace(span, f"{member.symbol.hip_name}".encode()),))
    elif named and named.hip_name and file.text(span) == named.name.encode():
        number = named.declaration.partition(" = ")[2]
        yield Fix(reason, (replace(span, f"({number} /* {named.name} */)".encode()),))
    elif file.is_c or len(numbering.moved) > _LONGEST_TABLE:
        yield _finding(file, span, numbering, reason)
    else:
        pairs = [(f"{each.cuda}", f"{each.symbol.hip_name}") for each in numbering.moved]
        table = "".join(f", {', '.join(pair if way is Way.TO_HIP else pair[::-1])}" for pair in pairs)
        edits = wrap(span, b"astport::renumber(", f"{table})".encode(), outer=True)
        yield Fix(reason, edits, (NUMBERS_HEADER,))


def _finding(file: File, span: Span, of: Numbering, message: str, severity: Severity | None = None) -> Finding:
    return file.source.finding(codes.ENUM_NUMBER, span, of.name, message, severity=severity)


PASS = Pass(
    "enumerators",
    "Keeps the meaning of enumerators that are used as numbers",
    (keep_numbers,),
    walks_all_for=lambda target: _DATA["modes"],
)
