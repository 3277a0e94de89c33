"""Works out an expression's value in each thread of a block, or else how many neighbours share it."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from astport.passes.call_graph import WARP, CallGraph, Spread, key_of
from astport.target.behaviour import BEHAVIOUR
from astport.tree.nodes import (
    FOLDED,
    Asm,
    Branch,
    Call,
    Conversion,
    Declaration,
    Entity,
    Function,
    NameUse,
    Node,
    OperatorCall,
    Origin,
    constant,
    descendants,
    walk,
)

_THREADS = BEHAVIOUR["threads"]
BLOCK_SIZE = 1024
_OPERATORS: dict[str, Callable[..., int]] = {
    **FOLDED, "/": lambda a, b: b and a // b, "%": lambda a, b: b and a % b, "^": operator.xor,
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge, "&&": lambda a, b: bool(a and b), "||": lambda a, b: bool(a or b),
}  # fmt: skip
_DEEPEST = 40


class Value(NamedTuple):
    grain: int  # aligned runs of this many threads surely have the same value
    is_index: bool = True  # it counts those runs, and is not data
    known: tuple[int, ...] | None = None  # by `threadIdx.x`


def _exactly(numbers: Iterable[int]) -> Value:
    known = tuple(numbers)
    steps = (thread & -thread for thread in range(1, BLOCK_SIZE) if known[thread] != known[thread - 1])
    return Value(min(steps, default=BLOCK_SIZE), known=known)


_UNIFORM = Value(BLOCK_SIZE)
_THREAD = _exactly(range(BLOCK_SIZE))
_LANE = _exactly(thread % WARP for thread in range(BLOCK_SIZE))
_BY_SPREAD = {Spread.WARP: Value(WARP), Spread.LANE: Value(1), Spread.THREAD: Value(1)}


class ThreadValues:
    """The values in one function. A row of a block is taken to hold whole warps."""

    def __init__(self, function: Function, graph: CallGraph, warp_size: int) -> None:
        self._function, self._graph, self._warp_size = function, graph, warp_size
        self._settled: dict[object, Value] = {}
        self._depth = 0

    def of(self, node: Node) -> Value:
        if node not in self._settled:
            self._depth += 1
            self._settled[node] = self._value(node) if self._depth < _DEEPEST else _UNIFORM
            self._depth -= 1
        return self._settled[node]

    def _value(self, node: Node) -> Value:
        if (number := self._warp_size if node.name == "warpSize" else constant(node)) is not None:
            return Value(BLOCK_SIZE, known=(number,) * BLOCK_SIZE)
        match node:
            case NameUse(children=[NameUse(name="threadIdx")]):
                return _THREAD if node.word == "x" else Value(WARP)
            case NameUse(declaration=Declaration(origin=Origin.PROJECT) as field, children=[holder]):
                # Any object's value of the field may be this one's.
                value = self._either(key_of(field), self._sources(node, field))
                return min(value._replace(known=None), _data([self.of(holder)]), key=lambda each: each.grain)
            case NameUse(declaration=Declaration(entity=Entity.VARIABLE) as variable, children=[]):
                is_common = variable.is_shared or variable.is_global
                return (
                    _UNIFORM if is_common else self._either(key_of(variable), self._sources(node, variable))
                )
            case Conversion(children=[operand]) if node.type.name != "bool":
                return self.of(operand)
            case Asm(text=text):
                return _LANE if b"%laneid" in text else self._coarse(node)
            case Call():
                return self._returned(node)
            case NameUse(children=[]):
                return self._coarse(node)
            case OperatorCall(name=symbol, children=[left, right]) if symbol in _OPERATORS:
                return _combined(symbol, self.of(left), self.of(right))
            case OperatorCall(name="!", children=[operand]):
                return _combined("==", self.of(operand), _exactly((0,) * BLOCK_SIZE))
            case OperatorCall(name="?", children=[_, _, _]):
                test, first, second = (self.of(each).known for each in node.children)
                if test and first and second:
                    return _exactly(
                        a if holds else b for holds, a, b in zip(test, first, second, strict=True)
                    )
        return _data(map(self.of, node.children))

    def _coarse(self, node: Node) -> Value:
        """What the call graph knows, which reaches into macros and other files."""
        return _BY_SPREAD.get(self._graph.spread(node), _UNIFORM)

    def _sources(self, use: Node, variable: Declaration) -> Iterator[Value]:
        given, values = self._graph.arguments(variable), _read_as(use, self._graph.values(variable))
        values += _read_as(use, self._graph.initial_values(variable))
        if given is not None:
            yield from map(self.of, _read_as(use, given)) if given else [self._coarse(use)]
        for value in values:
            is_stepped = value.name.endswith("=") and value.children and value.name not in _OPERATORS
            yield self.of(value.children[-1])._replace(known=None) if is_stepped else self.of(value)
        if len(values) > 1:
            # Which value it has may depend on the way that the thread took.
            spans = {each.span for each in values}
            ways = (test for test, held in self._choices if not held.isdisjoint(spans))
            yield from (_data([self.of(test)]) for test in ways if not _holds(test, use))

    @cached_property
    def _choices(self) -> list[tuple[Node, set[object]]]:
        """Each branch's condition, with the spans of the values that its sides assign."""
        return [
            (branch.children[0], {each.children[-1].span for each in walk(branch) if each.name == "="})
            for branch in descendants(self._function, Branch)
        ]

    def _either(self, key: object, values: Iterable[Value]) -> Value:
        """One that depends on itself adds nothing that way."""
        if key not in self._settled:
            self._settled[key] = _UNIFORM
            options = set(values) or {_UNIFORM}
            merged = Value(min(each.grain for each in options), all(each.is_index for each in options))
            self._settled[key] = options.pop() if len(options) == 1 else merged
        return self._settled[key]

    def _returned(self, call: Call) -> Value:
        if results := _read_as(call, self._graph.results(call.word)):
            return self._either(call.word, map(self.of, results))
        if call.word == "thread_rank" and self._graph.spread(call) is Spread.THREAD:
            return _THREAD
        if call.word in _THREADS["block-barriers"]:
            return _UNIFORM
        if call.word in _THREADS["warp-wide"]:
            return Value(WARP, is_index=False)
        if call.word.removesuffix("_block").removesuffix("_system") in _THREADS["by-lane"]:
            return Value(1, is_index=False)
        given = [self.of(each) for each in call.arguments]
        if (position := _THREADS["broadcasts"].get(call.word)) is not None and len(given) == position + 2:
            value, lane = given[position:]
            return value if value.grain >= WARP else Value(min(lane.grain, WARP), is_index=False)
        return min(self._coarse(call), _data(given), key=lambda each: each.grain)


def _data(operands: Iterable[Value]) -> Value:
    """What is loaded or computed from some values."""
    grain = min((each.grain for each in operands), default=BLOCK_SIZE)
    return Value(grain, is_index=grain == BLOCK_SIZE)


def _holds(outer: Node, inner: Node) -> bool:
    return outer.span.holds(inner.span.start)


def _read_as(use: Node, nodes: Iterable[Node]) -> list[Node]:
    """One of each text, from the same kind of parse as `use`."""
    alike = (each for each in nodes if each.is_typed == use.is_typed and not each.context.is_instantiation)
    return list({each.span: each for each in alike}.values())


def _combined(symbol: str, left: Value, right: Value) -> Value:
    if left.known and right.known:
        return _exactly(map(_OPERATORS[symbol], left.known, right.known))
    grain, is_index = min(left.grain, right.grain), left.is_index and right.is_index
    if not left.is_index or right.grain < BLOCK_SIZE:
        return Value(grain, is_index)
    number = right.known[0] if right.known else None
    # How many neighbouring values of the index give one result. An unknown divisor counts as a warp's size.
    run = {
        "/": WARP if number is None else number,
        ">>": WARP if number is None else 1 << (number & 15),
        **dict.fromkeys(("&", "<", ">="), number or 1),
        **dict.fromkeys(("<=", ">"), (number or 0) + 1),
    }.get(symbol, 1)
    return Value(min(grain * ((run & -run) or 1), BLOCK_SIZE), is_index)
