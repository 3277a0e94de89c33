"""Lets threads meet that reach a barrier or a warp function in different branches, or reports them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, takewhile

from astport.model import Edit, Finding, Fix, Severity, Span, codes, replace, wrap
from astport.passes.base import FIRST_RANK, Claim, Instances, Output, Pass, visits
from astport.passes.call_graph import WARP, CallGraph
from astport.passes.device.divergence import Site, Split, is_labelled, mask_variable, meeting_sites, splits
from astport.passes.device.stretches import (
    Stretch,
    Unportable,
    check_enclosable,
    enclosed,
    is_braced,
    stretch_of,
    type_spelling,
)
from astport.passes.effects import ANY_MASK, BLOCK, POLL, direct_effects, is_external
from astport.passes.file import File
from astport.target.behaviour import BEHAVIOUR
from astport.target.gpus import gpu_named
from astport.tree.nodes import (
    ASSIGNMENTS,
    Asm,
    Branch,
    Call,
    Function,
    Loop,
    Node,
    OperatorCall,
    descendants,
    walk,
)
from astport.tree.types import INT, UNKNOWN, Type, TypeKind

_HEADER = "threads/meetings.h"
_SIGNATURES: dict[str, list[str]] = BEHAVIOUR["meetings"]["signatures"]
# The port is a `switch` whose labels stand in the branches, and its variables are declared before it.
_FORBIDDEN = (b"switch", b"case", b"goto", b"typedef", b"using", b"try")


@visits(Function, instances=Instances.BODIES)
def bring_together(file: File, function: Function) -> Iterator[Output]:
    if not function.context.on_device or not function.body or not file.call_graph.may_meet(function):
        return
    sites = meeting_sites(file, function.body)
    found = [(_stretch(file, each), each) for each in splits(function, sites, file)]
    for stretch, group in _merged(file, found):
        if not file.is_first(_HEADER, function.is_typed, stretch.span):
            continue
        within = {
            effect: [each for each in known if stretch.holds(each.node)] for effect, known in sites.items()
        }
        try:
            yield from _port(file, function, stretch, {each.effect for each in group}, within)
        except Unportable as problem:
            yield _finding(file, max(group, key=lambda each: _is_sure(file, each)), str(problem))


def _stretch(file: File, split: Split) -> Stretch:
    """The fewest whole statements that hold both sites."""
    ways = [(*each.around, each.node) for each in (split.first, split.second)]
    common = [one for one, _ in takewhile(lambda pair: pair[0] is pair[1], zip(*ways, strict=False))]
    if not is_braced(file, common[-1]):
        return stretch_of(file, [_statement_in(file, common)])
    siblings = common[-1].children
    first, last = sorted(siblings.index(way[len(common)]) for way in ways)
    return stretch_of(file, siblings[first : last + 1])


def _statement_in(file: File, way: Sequence[Node]) -> Node:
    """The innermost statement of a way from a function's body inward."""
    for outer, inner in zip(way[-2::-1], way[::-1], strict=False):
        is_side = isinstance(outer, Branch) and inner is not outer.children[0]
        is_body = isinstance(outer, Loop) and inner is outer.body
        if is_side or is_body or is_braced(file, outer) or is_labelled(file, outer):
            return inner
    return way[0]


def _merged(file: File, found: list[tuple[Stretch, Split]]) -> list[tuple[Stretch, list[Split]]]:
    merged: list[tuple[Stretch, list[Split]]] = []
    for stretch, split in sorted(found, key=lambda pair: (pair[0].span.start, -pair[0].span.end)):
        if merged and stretch.span.start < merged[-1][0].span.end:
            earlier, group = merged.pop()
            later = (each for each in stretch.statements if not earlier.holds(each))
            merged.append((stretch_of(file, [*earlier.statements, *later]), [*group, split]))
        else:
            merged.append((stretch, [split]))
    return merged


def _port(
    file: File, function: Function, stretch: Stretch, effects: set[str], within: dict[str, list[Site]]
) -> list[Output]:
    effect = min(effects)
    if within.get(POLL):
        raise Unportable("they wait by polling")
    if len(effects) > 1 or (effect != BLOCK and within.get(BLOCK)):
        raise Unportable("they meet in several functions")
    check_enclosable(file, stretch, _FORBIDDEN)
    sites = within[effect]
    if effect.endswith(ANY_MASK) and len(set(map(mask_variable, sites))) > 1:
        raise Unportable("the calls differ in their masks")
    # In a template, a computed value is taken to have the type of the variables that others pass.
    passed = next((kind for kind in map(_passed_type, sites) if kind.kind is not TypeKind.UNKNOWN), UNKNOWN)
    forms = {_form(file, each, passed) for each in sites}
    if len(forms) > 1:
        raise Unportable("the calls differ in their functions or types")
    signature, twin = forms.pop()
    statements = [_statement_in(file, (*each.around, each.node)) for each in sites]
    _check_ways(file, stretch, sites, statements)
    brackets = f"ASTPORT_BRANCHES({signature})".encode(), f"ASTPORT_MEET_IN({twin})".encode()
    edits = enclosed(file, stretch, function, brackets, [each.span.start for each in statements])
    claims: list[Output] = []
    for number, (site, statement) in enumerate(zip(sites, statements, strict=True), 1):
        if signature != "void()":
            edits += _with_result(file, number, site, statement, sites)
        elif statement is site.node:
            span = site.node.span
            is_closed = file.text(span).endswith(b";")
            edits.append(replace(span, b"ASTPORT_MEET(%d)" % number + b";" * is_closed))
            claims.append(Claim(Span(span.start - 1, span.end)))
        else:
            raise Unportable("a barrier stands within an expression")
    reason = "a wavefront runs one side of a branch after the other, so its threads must meet outside"
    return [Fix(reason, tuple(edits), (_HEADER,)), *claims]


def _passed_type(site: Site) -> Type:
    """The type in which a warp function takes its value."""
    call = site.node
    if not isinstance(call, Call) or len(call.arguments) < 2:
        return UNKNOWN
    kind = call.arguments[1].type.value
    return INT if kind.kind is TypeKind.INTEGER and kind.size < INT.size else kind


def _form(file: File, site: Site, passed: Type) -> tuple[str, str]:
    """The type of the function that a site calls, and its name in the port."""
    call = site.node
    if file.call_graph.is_barrier(call):
        return "void()", "__syncthreads"
    if not isinstance(call, Call) or not is_external(call) or call.word not in (*_SIGNATURES, "__syncwarp"):
        raise Unportable(f"they meet within `{_name_of(call)}`")
    symbol = file.catalog.get(call.word)
    twin = symbol.hip_name if symbol and symbol.hip_name else call.word
    if call.word == "__syncwarp":
        return "void()", twin
    result, *parameters = _SIGNATURES[call.word]
    if "T" in parameters:
        kind = passed if _passed_type(site).kind is TypeKind.UNKNOWN else _passed_type(site)
        if not (value := type_spelling(kind._replace(is_const=False, is_volatile=False))):
            raise Unportable(f"the type that `{call.word}` passes is not a plain one")
        result, *parameters = (value if each == "T" else each for each in (result, *parameters))
    return f"{result}({', '.join(parameters[: len(call.arguments)])})", twin


def _check_ways(file: File, stretch: Stretch, sites: list[Site], statements: list[Node]) -> None:
    """A thread jumps back to each statement, so no loop may have a round without one."""
    words = file.source.words
    for (one, first), (other, second) in combinations(zip(sites, statements, strict=True), 2):
        if first.span.start == second.span.start and not one.excludes(other):
            raise Unportable("one statement holds several of the calls")
    for site, statement in zip(sites, statements, strict=True):
        if isinstance(statement, Loop) and statement is not site.node:
            raise Unportable("a loop's condition holds the call")
        for outer in filter(stretch.holds, site.around):
            if outer.span == site.node.span:
                raise Unportable("a macro holds the call")
            if isinstance(outer, Branch) and words[file.source.token_at(outer.span.start) + 1] != b"(":
                raise Unportable("an `if constexpr` holds the call")
            if isinstance(outer, Loop) and outer.body:
                is_sure = any(each in statements for each in (outer.body, *outer.body.children))
                is_plain = is_braced(file, outer.body) or outer.body in statements
                if not (is_sure and is_plain) or b"continue" in file.source.words_in(outer.span):
                    raise Unportable("a loop has rounds without the call")
        siblings = (each for each in site.around[-1].children if each is not site.node)
        if statement is site.node and any(site.node.span.holds(each.span.start) for each in siblings):
            raise Unportable("a macro holds the call")


def _with_result(file: File, number: int, site: Site, statement: Node, sites: list[Site]) -> Iterator[Edit]:
    """The statement is begun twice, so nothing before the call may have an effect."""
    call, written = site.node, file.tree.syntax(site.node)
    if written is None or written.span != call.span or not file.tree.starting_at(statement.span.start):
        raise Unportable("a macro holds the call")
    apart = set(walk(statement.children[0] if isinstance(statement, Branch) else statement))
    for each in apart - {part for one in sites for part in (*walk(one.node), *one.around)}:
        if isinstance(each, Call | Asm) or (
            isinstance(each, OperatorCall) and each.name in (*ASSIGNMENTS, "++", "--")
        ):
            raise Unportable("the call's statement has other effects")
    yield wrap(statement.span, b"ASTPORT_RESUME(%d) " % number, b"", outer=True)[0]
    yield replace(Span(call.span.start, file.word_span(call.at).end), b"ASTPORT_MEET_WITH")
    bracket = file.source.end(file.source.token_at(call.at) + 1)
    yield Edit(bracket, bracket, b"%d, " % number, FIRST_RANK)


def _is_sure(file: File, split: Split) -> bool:
    """Whether the target GPU surely has a wavefront whose threads wait for each other in vain."""
    # Where warps have the hardware's width, the project's constant for it is not the one that the parse saw.
    shares = gpu_named(file.options.arch).wavefront > WARP and "native" not in file.context.warp_modes
    is_split = split.splits_a_warp or shares
    sites = (split.first.node, split.second.node)
    return (
        split.is_sure and is_split and all(_surely_has(file.call_graph, each, split.effect) for each in sites)
    )


def _surely_has(graph: CallGraph, call: Node, effect: str, depth: int = 4) -> bool:
    """Whether a call has an effect whichever overload it means, and whichever way it takes there."""
    if graph.is_barrier(call) or (isinstance(call, Call | Asm) and effect in direct_effects(call)):
        return True
    helpers = graph.definitions[call.word] if depth and call.word in graph.definitions else []
    if len({each.at for each in helpers}) != 1 or effect not in graph.effects(call):
        return False
    guarded = {each for branch in descendants(helpers[0], Branch) for each in walk(branch)}
    calls = (each for each in walk(helpers[0]) if isinstance(each, Call | Asm) and each not in guarded)
    return any(_surely_has(graph, each, effect, depth - 1) for each in calls)


def _name_of(site: Node) -> str:
    return site.children[0].word if site.name == "()" else site.word or "asm"


def _finding(file: File, split: Split, obstacle: str) -> Finding:
    node, is_sure = split.second.node, _is_sure(file, split)
    span = file.word_span(node.at if node.span.holds(node.at) else node.span.start)
    line = file.source.line_of(split.first.node.span.start)
    who = "lanes of one warp" if split.splits_a_warp else "two warps of one 64-lane wavefront"
    where = {BLOCK: "the block's barrier", POLL: "a libcu++ barrier"}.get(split.effect)
    place, verb = where or f"`{split.effect.split()[0]}`", "reach" if is_sure else "may reach"
    message = (
        f"{who} {verb} {place} here and at line {line}, and will not meet on AMD. "
        f"The branches cannot be rewritten: {obstacle}"
    )
    code = codes.POLLING_BARRIER if split.effect == POLL else codes.WARP_DIVERGENCE
    # A wait at a libcu++ barrier may be for threads that have arrived already.
    severity = Severity.BLOCKER if is_sure and split.effect != POLL else Severity.REVIEW
    advice = "Give each role a multiple of 64 consecutive threads, or move the barrier out of the branches."
    return file.source.finding(code, span, _name_of(node), message, advice if where else "", severity)


PASS = Pass("meetings", "Lets threads meet at a barrier or a vote from different branches", (bring_together,))
