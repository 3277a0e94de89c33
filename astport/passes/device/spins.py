"""Finds the loops in which a thread waits for another, and the statements that run under a spin lock."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate

from astport.passes.call_graph import CallGraph, Spread
from astport.passes.effects import LOCK, SPIN, is_external
from astport.target.behaviour import BEHAVIOUR
from astport.tree.nodes import (
    Block,
    Branch,
    Call,
    Function,
    Literal,
    Loop,
    NameUse,
    Node,
    OperatorCall,
    constant,
    descendants,
    walk,
)

_THREADS = BEHAVIOUR["threads"]


def spins(body: Node, graph: CallGraph) -> Iterator[Node]:
    """What each loop waits for."""
    loops = (each for each in _contended(body, graph) if isinstance(each, Loop))
    return filter(None, (_awaited(each, graph) for each in loops))


def critical_sections(body: Node, graph: CallGraph) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """The statements from taking a lock to giving it back, after their parent. The outermost come first."""
    for parent in _contended(body, graph):
        for first, statement in enumerate(parent.children):
            if (lock := _lock_taken(statement, graph)) is None:
                continue
            if isinstance(statement, Loop) and any(
                _gives_back(each, lock, graph) for each in walk(statement)
            ):
                yield parent, (statement,)
            elif isinstance(parent, Block):
                rest = parent.children[first:]
                steps = (1 if _lock_taken(each, graph) else -_gives_back(each, lock, graph) for each in rest)
                if last := next((at for at, held in enumerate(accumulate(steps)) if not held), 0):
                    yield parent, rest[: last + 1]


def _lock_taken(statement: Node, graph: CallGraph) -> Node | None:
    """The call with which a statement waits for a lock."""
    if isinstance(statement, Call):
        return statement if SPIN in graph.effects(statement) else None
    awaited = _awaited(statement, graph) if isinstance(statement, Loop) else None
    return awaited if awaited and LOCK in graph.effects(awaited) else None


def _gives_back(statement: Node, lock: Node, graph: CallGraph) -> bool:
    match statement:
        case OperatorCall(name="=", children=[target, value]) if constant(value) is not None:
            return target.type.value.is_number and _variable_in(target) in map(_variable_in, _operands(lock))
        case Call() if statement is not lock:
            effects = graph.effects(statement)
            is_store = is_external(statement) and statement.word in _THREADS["stores"]
            is_same = is_store and _variable_in(statement.children[0]) == _variable_in(lock.children[0])
            return (
                is_same
                or (LOCK in effects and SPIN not in effects)
                or _stores_to_a_parameter(statement, lock, graph)
            )
    return False


def _stores_to_a_parameter(call: Call, lock: Node, graph: CallGraph) -> bool:
    """Whether a helper is given the lock, and ends by storing a constant through a pointer."""
    is_given = not {*map(_variable_in, _operands(call))}.isdisjoint(map(_variable_in, _operands(lock)))
    bodies = (each.body for each in graph.definitions.get(call.word, ()) if each.body and each.body.children)
    ends = (each.children[-1] for each in bodies)
    return is_given and any(each.name == "=" and constant(each.children[-1]) is not None for each in ends)


def _operands(call: Node) -> tuple[Node, ...]:
    """The object that a member is called on, or else the first argument."""
    return call.children[0].children or call.children[1:2]


def _variable_in(place: Node) -> str:
    """The name that an address or an element is reached from."""
    while place.children and not (
        isinstance(place, NameUse) and place.word not in _THREADS["stores"] + _THREADS["swaps"]
    ):
        place = place.children[0]
    return place.name or "?"


def _contended(node: Node, graph: CallGraph) -> Iterator[Node]:
    """A node and all below it, less the lambdas and what only one thread of a block runs."""
    yield node
    is_alone = isinstance(node, Branch) and node.name == "if" and _picks_one_thread(node.children[0], graph)
    for child in node.children[2:] if is_alone else node.children:
        if child.children and not isinstance(child, Function):
            yield from _contended(child, graph)


def _picks_one_thread(condition: Node, graph: CallGraph) -> bool:
    """One thread of a block, that is. One of each warp is two of a wavefront."""
    match condition:
        case OperatorCall(name="&&"):
            return any(_picks_one_thread(each, graph) for each in condition.children)
        case OperatorCall(name="==" | "!"):
            spreads = sorted(map(graph.spread, condition.children))
            return spreads[-1] is Spread.THREAD and all(each < Spread.WARP for each in spreads[:-1])
        case NameUse(declaration=variable) if variable and (value := graph.only_value(variable)):
            return isinstance(value, OperatorCall) and _picks_one_thread(value, graph)
    return False


def _awaited(loop: Loop, graph: CallGraph) -> Node | None:
    """What a loop takes as a lock, or polls while it does nothing else."""
    tests = list(walk(loop.condition)) if loop.condition else []
    # It runs for ever, or until a flag changes.
    is_endless = all(isinstance(each, NameUse | Literal) or each.name == "!" for each in tests)
    body = list(walk(loop.body)) if loop.body else []
    unused = {
        each for parent in (loop, *body) if isinstance(parent, Block | Loop) for each in parent.children
    }
    candidates = (
        each for each in (*tests, *(body if is_endless else ())) if each in tests or each not in unused
    )
    if lock := next(
        (each for each in candidates if LOCK in graph.effects(each) and not _spins_itself(each, graph)), None
    ):
        return lock
    is_counted = any(each.name in ("++", "--") for each in tests)
    if is_counted or not all(_is_idle(each) for each in _statements(loop.body)):
        return None
    polls = (
        each
        for each in tests
        if isinstance(each, Call) and is_external(each) and each.word in _THREADS["polls"]
    )
    volatiles = (name for each in tests if each.type.is_volatile for name in descendants(each, NameUse))
    return next(polls, None) or next(volatiles, None)


def _spins_itself(call: Node, graph: CallGraph) -> bool:
    """A helper that waits for its lock is reported at its own loop."""
    helpers = graph.definitions.get(call.word, ())
    return any(isinstance(each, Loop) for helper in helpers for each in walk(helper))


def _statements(node: Node | None) -> Iterator[Node]:
    if isinstance(node, Block):
        for child in node.children:
            yield from _statements(child)
    elif node:
        yield node


def _is_idle(statement: Node) -> bool:
    return (isinstance(statement, Call) and statement.word in _THREADS["sleeps"]) or constant(
        statement
    ) is not None
