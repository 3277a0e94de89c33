"""Reports code that builds for AMD but may hang or decide differently, and that no rewrite can mend."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Finding, Span, codes
from astport.passes.base import Instances, Pass, visits
from astport.passes.call_graph import BARRIER, LOCK, CallGraph, Spread, is_external
from astport.passes.device.exchanges import unsynchronised_reads
from astport.passes.file import File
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


@visits(Function, instances=Instances.BODIES)
def report_scheduling(file: File, function: Function) -> Iterator[Finding]:
    if not function.context.on_device or not function.body:
        return
    source, graph = file.source, file.call_graph
    for read in unsynchronised_reads(function, graph):
        message = f"this reads what another thread wrote to `{read.word}`, with no barrier between"
        yield source.finding(codes.WARP_SYNCHRONOUS, _place(file, read), read.word, message)
    for awaited in _spins(function.body, graph):
        message = (
            f"this loop spins on `{awaited.word}`, and hangs if it waits for a thread of its own wavefront"
        )
        yield source.finding(codes.SPIN_WAIT, _place(file, awaited), awaited.word, message)
    for branch in descendants(function.body, Branch):
        if call := _divergent_meeting(branch, graph):
            message = (
                f"lanes call `{call.word}` with one mask from both sides of a branch, "
                "and will not meet on AMD"
            )
            yield source.finding(codes.WARP_DIVERGENCE, _place(file, call), call.word, message)


def _place(file: File, node: Node) -> Span:
    return file.word_span(node.at if node.span.holds(node.at) else node.span.start)


def _spins(node: Node, graph: CallGraph) -> Iterator[Node]:
    """What each loop waits for, unless only one thread of a block runs it."""
    if isinstance(node, Loop) and (awaited := _awaited(node, graph)):
        yield awaited
    is_alone = isinstance(node, Branch) and node.name == "if" and _picks_one_thread(node.children[0], graph)
    for child in node.children[2:] if is_alone else node.children:
        yield from _spins(child, graph)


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


def _divergent_meeting(branch: Branch, graph: CallGraph) -> Call | None:
    """The second of two calls of one warp function with one mask, on the sides of a divergent branch."""
    if branch.name != "if" or len(branch.children) < 3 or graph.spread(branch.children[0]) < Spread.LANE:
        return None
    first, second = (list(descendants(side, Call)) for side in branch.children[1:3])
    meetings = frozenset().union(*map(graph.effects, first)) - {BARRIER, LOCK}
    return next((call for call in second if meetings & graph.effects(call)), None)


PASS = Pass(
    "hazards",
    "Reports code that counts on NVIDIA's scheduling",
    (report_scheduling,),
)
