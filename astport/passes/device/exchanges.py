"""Finds where a thread reads from shared memory what its neighbour wrote, with no barrier between."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from astport.passes.call_graph import CallGraph, Spread, key_of
from astport.passes.effects import BARRIER
from astport.tree.nodes import (
    ASSIGNMENTS,
    Branch,
    Call,
    Conversion,
    Declaration,
    Entity,
    Function,
    Loop,
    NameUse,
    Node,
    OperatorCall,
    constant,
    descendants,
)

_DEEPEST = 3  # of calls that are followed, and of loops that are gone through twice
_LONGEST_CHAIN = 8  # of variables that stand for one another

# For each parameter of a helper that is being followed: the argument, and the bindings of its caller.
Bindings = dict[tuple[str, int], tuple[Node, "Bindings"]]


class Access(NamedTuple):
    array: tuple[str, int]
    rows: tuple[Hashable, ...]  # every index but the last
    last: Node
    bindings: Bindings


def unsynchronised_reads(function: Function, graph: CallGraph) -> list[list[Node]]:
    """The subscripts that are such reads, array by array, in the function or in a helper that it calls."""
    search = _Search(graph)
    search.run(function, {}, 0)
    return [list(reads) for reads in search.found.values()]


class _Search:
    def __init__(self, graph: CallGraph) -> None:
        self.found: dict[tuple[str, int], dict[Node, None]] = {}
        self._graph = graph
        self._writes: dict[tuple[str, int], Access] = {}  # the last to each array since a barrier

    def run(self, node: Node, bindings: Bindings, depth: int) -> None:
        match node:
            case OperatorCall(name=symbol, children=[OperatorCall(name="[]") as target, value]) if (
                symbol in ASSIGNMENTS
            ):
                self._run_all((value, target.children[-1]), bindings, depth)
                if (write := self._access(target, bindings)) and self._varies(write.last, bindings):
                    self._writes[write.array] = write
            case OperatorCall(name="&", children=[_]):
                pass
            case OperatorCall(name="[]", children=[_, index]):
                self.run(index, bindings, depth)
                if (read := self._access(node, bindings)) and self._is_neighbour(read):
                    self.found.setdefault(read.array, {})[node] = None
            case Branch(name="if", children=[condition, *sides]):
                self.run(condition, bindings, depth)
                before, after = self._writes, {} if len(sides) > 1 else dict(self._writes)
                for side in sides:
                    self._writes = dict(before)
                    self.run(side, bindings, depth)
                    after = after | self._writes if len(sides) > 1 else self._writes
                self._writes = after
            case Loop():
                self._run_all(node.children, bindings, depth + 1)
                if self._writes and depth < _DEEPEST and node.body:
                    self._run_next_round(node, node.body, bindings, depth + 1)
            case _:
                self._run_all(node.children, bindings, depth)
                self._call(node, bindings, depth)

    def _run_next_round(self, loop: Loop, body: Node, bindings: Bindings, depth: int) -> None:
        """An index that the loop steps names another element in each round."""
        steps = (each for each in descendants(loop, OperatorCall) if each.name in (*ASSIGNMENTS, "++", "--"))
        stepped = {each.children[0].name for each in steps if self._graph.spread(each) is not Spread.UNIFORM}
        written = self._writes
        self._writes = {key: each for key, each in written.items() if each.last.name not in stepped - {""}}
        self.run(body, bindings, depth)
        self._writes = written

    def _run_all(self, nodes: Iterable[Node], bindings: Bindings, depth: int) -> None:
        for node in nodes:
            self.run(node, bindings, depth)

    def _call(self, node: Node, bindings: Bindings, depth: int) -> None:
        if BARRIER in self._graph.effects(node):
            self._writes = {}
        elif (
            isinstance(node, Call)
            and depth < _DEEPEST
            and any(self._array(each, bindings) for each in node.arguments)
        ):
            helpers = (
                each for each in self._graph.definitions.get(node.word, ()) if each.is_typed == node.is_typed
            )
            helper = next((each for each in helpers if len(each.parameters) == len(node.arguments)), None)
            if helper and helper.body:
                pairs = zip(helper.parameters, node.arguments, strict=True)
                given = {
                    key_of(each.declaration): (value, bindings) for each, value in pairs if each.declaration
                }
                self.run(helper.body, given, depth + 1)

    def _resolved(self, node: Node, bindings: Bindings) -> tuple[Node, Bindings]:
        """The value behind a parameter, a cast, or a variable that is set once."""
        for _ in range(_LONGEST_CHAIN):
            variable = node.declaration if isinstance(node, NameUse) and not node.children else None
            if isinstance(node, Conversion):
                node = node.children[0]
            elif variable and key_of(variable) in bindings:
                node, bindings = bindings[key_of(variable)]
            elif variable and not variable.is_shared and (value := self._graph.only_value(variable)):
                node = value
            else:
                break
        return node, bindings

    def _array(self, node: Node, bindings: Bindings, depth: int = 0) -> Declaration | None:
        """The shared or volatile array that a pointer names. One into its middle is an array of its own."""
        own = (
            node.declaration
            if isinstance(node, NameUse) and (node.type.pointee or node.type.is_dependent)
            else None
        )
        if own is None or own.entity is not Entity.VARIABLE or depth > _LONGEST_CHAIN:
            return None
        value, outer = self._resolved(node, bindings)
        if value is not node and (array := self._array(value, outer, depth + 1)):
            return array
        base = value
        while isinstance(base, OperatorCall) and base.name in ("+", "&", "[]"):
            base = base.children[0]
        is_inside = base is not value and self._array(base, outer, depth + 1)
        return (
            own if own.is_shared or is_inside or any(part.is_volatile for part in own.type.parts()) else None
        )

    def _access(self, subscript: Node, bindings: Bindings) -> Access | None:
        array, rows, base = self._array(array_of(subscript), bindings), [], subscript.children[0]
        while isinstance(base, OperatorCall) and base.name == "[]":
            base, row = base.children[0], base.children[-1]
            rows.append(self._form(row, bindings))
        return array and Access(key_of(array), tuple(rows), subscript.children[-1], bindings)

    def _varies(self, index: Node, bindings: Bindings) -> bool:
        node, outer = self._resolved(index, bindings)
        if outer and isinstance(node, OperatorCall):
            return any(self._varies(each, outer) for each in node.children)
        return self._graph.spread(node) is not Spread.UNIFORM

    def _form(self, node: Node, bindings: Bindings, depth: int = 0) -> Hashable:
        """An expression in a form that is equal for equal values."""
        node, bindings = self._resolved(node, bindings) if depth < _LONGEST_CHAIN else (node, bindings)
        if (value := constant(node)) is not None:
            return value
        return node.name, *(self._form(each, bindings, depth + 1) for each in node.children)

    def _is_neighbour(self, read: Access) -> bool:
        """Whether the read's last index is that of the last write, moved or mirrored."""
        write = self._writes.get(read.array)
        if write is None or write.rows != read.rows:
            return False
        own, other = self._form(write.last, write.bindings), self._form(read.last, read.bindings)
        is_mirrored = isinstance(other, tuple) and other[0] in ("^", "-") and own in other[1:]
        return is_mirrored or _terms(own) < _terms(other)


def _terms(form: Hashable) -> Counter[Hashable]:
    if isinstance(form, tuple) and form[0] in ("+", "-") and len(form) == 3:
        return _terms(form[1]) + (_terms(form[2]) if form[0] == "+" else Counter([("-", form[2])]))
    return Counter([form] if form != 0 else [])


def array_of(subscript: Node) -> NameUse:
    """The name before the subscripts. For any other operand, a name that means nothing."""
    while isinstance(subscript, OperatorCall) and subscript.name == "[]":
        subscript = subscript.children[0]
    return (
        subscript
        if isinstance(subscript, NameUse)
        else NameUse(subscript.span, subscript.at, subscript.context)
    )
