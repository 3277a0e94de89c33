"""Reports code that builds for AMD but may hang or decide differently, and that no rewrite can mend."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from astport.model import Finding, codes, display
from astport.passes.base import Pass
from astport.semantics.view import View
from astport.semantics.warp_width import TAKE_A_MASK, names_a_lane
from astport.text import Source, is_identifier
from astport.text.conditions import integer_value
from astport.text.facts import Origin, Reference
from astport.text.regions import Regions
from astport.text.statements import Control, Statements

_BARRIER = re.compile(rb"\w*(sync|barrier|fence|wait)\w*", re.I)
_ASSIGNMENTS = frozenset((b"=", b"+=", b"-=", b"*=", b"/=", b"&=", b"|=", b"^="))
_LOCKS = re.compile(rb"atomic(CAS|Exch)(_block|_system)?|test_and_set|exchange")
_POLLS = re.compile(rb"atomic(Add|Or|Max)(_block|_system)?")
_SLEEPS = (b"__nanosleep", b"__threadfence", b"__threadfence_block", b"__threadfence_system", b"continue")
_ONE_THREAD = re.compile(rb"(threadIdx \. x|tid|thread_rank \( \)) == 0\b|! (threadIdx \. x|tid)\b")
_CAPABILITY_FIELDS = (b"major", b"binaryVersion", b"ptxVersion")
_CAPABILITY_QUERIES = (
    b"cudaDevAttrComputeCapabilityMajor",
    b"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR",
    b"cuDeviceComputeCapability",
)
_CAPABILITY_OWNERS = ("cudaDeviceProp::", "cudaFuncAttributes::")
_XORWOW = (
    *(b"curandState" + kind + suffix for kind in (b"", b"XORWOW") for suffix in (b"", b"_t")),
    b"CURAND_RNG_PSEUDO_DEFAULT",
    b"CURAND_RNG_PSEUDO_XORWOW",
)
_COMPARISONS = (b"==", b"!=", b"<=", b">=", b"<", b">")
_PRINTS = re.compile(rb"\w*(print|log)\w*|cout|cerr", re.I)


def run(view: View) -> Iterator[Finding]:
    source = view.source
    statements = Statements(source)
    found = [*_capability_tests(view, statements), *_random_sequences(view)]
    if view.device_code:
        found += _unsynchronised_exchanges(view, statements)
        found += _spins(view, statements)
        found += _divergent_meetings(view, statements)
    return (each for each in found if not view.platforms.amd_only(each.span.start))


def _random_sequences(view: View) -> Iterator[Finding]:
    """Once in a file."""
    source = view.source
    for token in [token for token in source.find(*_XORWOW) if token in view.use_at][:1]:
        name = display(source.words[token])
        message = f"`{name}` gives other numbers for the same seed on AMD"
        yield source.finding(codes.RANDOM_SEQUENCE, source.span(token), name, message)


def _capability_tests(view: View, statements: Statements) -> Iterator[Finding]:
    source = view.source
    fields = [token for token in source.find(*_CAPABILITY_FIELDS) if _is_capability(view, token)]
    queries = [token for token in source.find(*_CAPABILITY_QUERIES) if token in view.use_at]
    reported = set()
    for token in sorted((*fields, *queries)):
        statement = statements.around(token)
        is_shown = any(map(_PRINTS.fullmatch, source.words[statement.start : token]))
        is_compared = source.words[token + 1] in _COMPARISONS and source.words[token + 2] != b"<"
        if statement in reported or source.words[token + 1] == b"=" or (is_shown and not is_compared):
            continue
        reported.add(statement)
        name = display(source.words[token])
        message = f"on AMD `{name}` is part of the gfx number, and says nothing of NVIDIA's features"
        yield source.finding(codes.COMPUTE_CAPABILITY, source.span(token), name, message)


def _is_capability(view: View, token: int) -> bool:
    source = view.source
    if references := view.facts.at(Reference, source.starts[token]):
        return any(
            each.origin is not Origin.PROJECT and each.name.startswith(_CAPABILITY_OWNERS)
            for each in references
        )
    # With no type, as in switched-off code, the name of the object has to tell.
    return (
        source.words[token - 1] in (b".", b"->")
        and b"prop" in b"".join(source.words[token - 4 : token]).lower()
    )


def _unsynchronised_exchanges(view: View, statements: Statements) -> Iterator[Finding]:
    """`s[i] = ...`, then a read of `s[i + n]` with no barrier between, also on a loop's next round."""
    source = view.source
    names = {name for token in source.find(b"__shared__", b"volatile") for name in _declared(source, token)}
    if not names:
        return
    barriers = [word for word in source.index if _BARRIER.fullmatch(word)]
    stops = source.find(*barriers, *view.macros.holding(b"__syncthreads", b"__syncwarp", b"sync"))
    loops = statements.controls(b"for", b"while")
    free_loops = Regions(source.span(loop.body) for loop in loops if not _any_in(stops, loop.body))
    for name in sorted(names):
        accesses = [token for token in source.find(name) if _is_device_subscript(view, token)]
        reported = set()
        for write, read in _writes_and_reads(source, statements, accesses):
            same_statement = read in statements.around(write)
            unguarded = (
                source.starts[write] in free_loops
                if same_statement
                else not _any_in(stops, range(write, read))
            )
            function = _function_of(view, write)
            if (
                unguarded
                and function not in reported
                and read in function
                and _is_neighbour(source, write, read)
            ):
                reported.add(function)
                message = (
                    f"this reads what another thread wrote to `{display(name)}`, with no barrier between"
                )
                yield source.finding(codes.WARP_SYNCHRONOUS, source.span(read), display(name), message)


def _declared(source: Source, qualifier: int) -> Iterator[bytes]:
    """The array or pointer that a declaration with this qualifier names first."""
    for token in range(qualifier + 1, min(qualifier + 10, len(source.words))):
        if source.words[token] in (b"[", b"=", b",", b")", b";", b"("):
            if is_identifier(source.words[token - 1]):
                yield source.words[token - 1]
            return


def _is_device_subscript(view: View, token: int) -> bool:
    source = view.source
    is_subscript = source.words[token + 1] == b"[" and source.partner(token + 1) is not None
    return (
        is_subscript
        and source.words[token - 1] not in (b".", b"->")
        and source.starts[token] in view.device_code
    )


def _subscripts(source: Source, name: int) -> range:
    """All the brackets after an array's name."""
    stop = name + 1
    while source.words[stop] == b"[" and (closing := source.partner(stop)):
        stop = closing + 1
    return range(name + 1, stop)


def _writes_and_reads(
    source: Source, statements: Statements, accesses: list[int]
) -> Iterator[tuple[int, int]]:
    """Each read of an array with the write in its own statement, and with the last write before that."""
    current = earlier = None
    for token in accesses:
        if current is not None and token not in statements.around(current):
            current, earlier = None, current
        if source.words[_subscripts(source, token).stop] in _ASSIGNMENTS:
            current = token
        else:
            yield from ((write, token) for write in (earlier, current) if write is not None)


def _is_neighbour(source: Source, write: int, read: int) -> bool:
    """Whether the write's last index is the thread's own, and the read's is that index, moved."""
    own, other = (source.run(_subscripts(source, token))[:-1] for token in (write, read))
    last = len(own) - own[::-1].index(b"[")
    if own[:last] != other[:last] or not names_a_lane(own[last:]):
        return False
    moved_after = other[: len(own)] == own and other[len(own) : len(own) + 1] in ([b"+"], [b"-"], [b"^"])
    return moved_after or (other[last - len(own) :] == own[last:] and other[last - len(own) - 1] == b"-")


def _function_of(view: View, token: int) -> range:
    source = view.source
    scope = source.scope_at(token) or range(token, token + 1)
    while (outer := source.scope_at(scope.start)) and source.starts[outer.start] in view.device_code:
        scope = outer
    return scope


def _spins(view: View, statements: Statements) -> Iterator[Finding]:
    source = view.source
    choices = statements.controls(b"if")
    alone = Regions(
        source.span(each.body) for each in choices if _picks_one_thread(source.run(each.condition))
    )
    volatiles = {name for token in source.find(b"volatile") for name in _declared(source, token)}
    for loop in statements.controls(b"while", b"for"):
        offset = source.starts[loop.keyword]
        if offset not in view.device_code or offset in alone:
            continue
        if (token := _awaited(source, loop, volatiles)) is not None:
            name = display(source.words[token])
            message = f"this loop spins on `{name}`, and hangs if it waits for a thread of its own wavefront"
            yield source.finding(codes.SPIN_WAIT, source.span(token), name, message)


def _picks_one_thread(condition: list[bytes]) -> bool:
    """One thread of a block, that is. One of each warp is two of a wavefront."""
    text = b" ".join(condition)
    return b"||" not in condition and b"warp" not in text.lower() and _ONE_THREAD.search(text) is not None


def _awaited(source: Source, loop: Control, volatiles: set[bytes]) -> int | None:
    """What a loop takes as a lock, or polls while it does nothing else."""
    condition = [word for word in source.run(loop.condition) if word not in (b"!", b";")]
    if source.words[loop.keyword] == b"for" and condition:
        return None
    is_endless = len(condition) <= 1  # or until a flag changes
    for token in [*loop.condition, *loop.body] if is_endless else loop.condition:
        if _LOCKS.fullmatch(source.words[token]) and _takes_constants(source, token):
            return token
    first_word = next((word for word in source.run(loop.body) if word not in (b"{", b";", b"}")), None)
    if first_word not in (None, *_SLEEPS):
        return None
    polled = {*volatiles, b"volatile", b"load"}
    polls = (
        token
        for token in loop.condition
        if source.words[token] in polled or _POLLS.fullmatch(source.words[token])
    )
    return next(polls, None)


def _takes_constants(source: Source, function: int) -> bool:
    """A lock swaps constants and looks at the result. A lock-free update swaps values that it computed."""
    arguments = source.arguments(function + 1)
    if arguments is None or source.words[function - 1] in (b";", b"{", b"}", b")", b"else"):
        return False
    is_member = source.words[function - 1] in (b".", b"->")
    values = [source.spelling(each) for each in (arguments[:1] if is_member else arguments[1:])]
    return all(
        integer_value(each) is not None or each.isupper() or each in (b"true", b"false") for each in values
    )


def _divergent_meetings(view: View, statements: Statements) -> Iterator[Finding]:
    """The same warp function with the same mask on both sides of a branch that parts a warp's lanes."""
    source = view.source
    calls = source.find(*TAKE_A_MASK)
    for choice in statements.controls(b"if") if calls else ():
        other = statements.alternative(choice)
        if other is None or not _parts_lanes(source.run(choice.condition)):
            continue
        first, second = (_masked_calls(source, calls, side) for side in (choice.body, other))
        for token in sorted(second[call] for call in first.keys() & second.keys())[:1]:
            name = display(source.words[token])
            message = (
                f"lanes call `{name}` with one mask from both sides of a branch, and will not meet on AMD"
            )
            yield source.finding(codes.WARP_DIVERGENCE, source.span(token), name, message)


def _parts_lanes(condition: list[bytes]) -> bool:
    text = b" ".join(condition).lower()
    by_thread = re.search(rb"(threadidx \. x|\btid) (% (2|4|8|16)|& (1|2|4|8|16)|< (2|4|8|16))\b", text)
    return bool(by_thread or re.search(rb"\blane_?(id|idx)?\b", text))


def _masked_calls(source: Source, calls: Sequence[int], tokens: range) -> dict[tuple[bytes, bytes], int]:
    inside = calls[bisect_left(calls, tokens.start) : bisect_left(calls, tokens.stop)]
    masks = ((token, (source.arguments(token + 1) or [range(token, token)])[0]) for token in reversed(inside))
    return {(source.words[token], source.spelling(mask)): token for token, mask in masks}


def _any_in(tokens: Sequence[int], run: range) -> bool:
    return bisect_left(tokens, run.start) < bisect_left(tokens, run.stop)


PASS = Pass(
    "hazards",
    "Reports code that counts on NVIDIA's scheduling or compute capability",
    run,
    watches=_CAPABILITY_FIELDS,
)
