"""Finds where code says how wide it takes a warp to be: as wide as the hardware's, or 32 lanes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from astport.model import Span
from astport.semantics.platforms import Platforms
from astport.text import Source
from astport.text.conditions import integer_value
from astport.text.regions import Regions
from astport.text.statements import Statements

SHUFFLES = (b"__shfl", b"__shfl_up", b"__shfl_down", b"__shfl_xor")
SYNC_SHUFFLES = tuple(name + b"_sync" for name in SHUFFLES)
_GIVE_A_MASK = (b"__ballot", b"__ballot_sync", b"__activemask", b"__match_any_sync", b"__match_all_sync")
TAKE_A_MASK = (
    *SYNC_SHUFFLES,
    *(b"__%s_sync" % name for name in (b"all", b"any", b"uni", b"ballot", b"match_any", b"match_all")),
    *(b"__reduce_%s_sync" % name for name in (b"add", b"min", b"max", b"and", b"or", b"xor")),
    b"__syncwarp",
)
# What ROCm declares, with masks of 64 bits, where HIP_ENABLE_WARP_SYNC_BUILTINS is defined.
HIP_SYNC_BUILTINS = frozenset((*SYNC_SHUFFLES, *_GIVE_A_MASK, b"__all_sync", b"__any_sync"))
_FULL_MASK = 0xFFFFFFFF

# These stand for the hardware's width wherever they are written.
_HARDWARE_WIDTHS = (
    b"C10_WARP_SIZE",
    b"ROCM_WAVEFRONT_SIZE",
    b"__AMDGCN_WAVEFRONT_SIZE",
    b"__AMDGCN_WAVEFRONT_SIZE__",
    b"__builtin_amdgcn_wavefrontsize",
)
# These do so in a HIP path.
_HIP_WIDTHS = (
    b"warpSize",
    b"HIPCUB_WARP_THREADS",
    b"HIPCUB_DEVICE_WARP_THREADS",
    b"device_warp_size",
    b"hipDeviceAttributeWarpSize",
)
# These span a wavefront in a HIP path, unless the code around them cuts it in halves.
_WAVEFRONT_FUNCTIONS = (b"__ballot", b"__ballot64", b"__any", b"__all", b"__activemask", b"__lane_id")
_WIDTH_NAME = re.compile(
    rb"(warp|wave(front)?)_?(size|width|threads|lanes)|(threads|lanes)_?per_?(warp|wave)", re.I
)
_LANE_NAME = re.compile(rb"threadIdx|thread_rank|\w*(lane|warp|tid)\w*", re.I)
_WIDE_WORDS = frozenset((b"uint64_t", b"int64_t", b"long", b"__popcll", b"__ffsll", b"__clzll"))
_LANE_ARITHMETIC = {(b"%", 32), (b"/", 32), (b"&", 31), (b">", 5)}  # `>>` is two tokens


class Assumption(NamedTuple):
    token: int
    what: str


def names_a_lane(words: list[bytes]) -> bool:
    return any(map(_LANE_NAME.fullmatch, words))


def uses_of_hardware_width(platforms: Platforms) -> list[int]:
    """The tokens at which the project's own AMD code takes a warp to be a whole wavefront."""
    source = platforms.source
    found = list(source.find(*_HARDWARE_WIDTHS))
    from_torch = [b"at", b"::", b"cuda", b"::"]
    found += (token for token in source.find(b"warp_size") if source.words[token - 4 : token] == from_torch)
    if any(platforms.amd_only(branch.body.start) for branch in source.branches):
        found += (token for token in _wavefront_wide(source) if platforms.amd_only(source.starts[token]))
    return sorted(token for token in found if not platforms.nvidia_only(source.starts[token]))


def native_evidence(platforms: Platforms) -> Span | None:
    """Where a file's own AMD code uses the hardware's width, so that its units have to do the same."""
    for token in uses_of_hardware_width(platforms):
        if not _waits_for_a_switch(platforms, token):
            return platforms.source.span(token)
    return None


def _waits_for_a_switch(platforms: Platforms, token: int) -> bool:
    """Whether only a switch of the project's, such as USE_ROCM, turns this on, and not the HIP compiler."""
    branch = platforms.source.branch_at(platforms.source.starts[token])
    while branch and branch.parent and platforms.amd_only(branch.parent.body.start):
        branch = branch.parent
    if branch is None or not platforms.amd_only(branch.body.start):
        return False
    tested = platforms.tested(branch.group)
    return not any(
        word in platforms.on_amd or word.startswith((b"__HIP", b"__AMD", b"__gfx")) for word in tested
    )


def _wavefront_wide(source: Source) -> Iterator[int]:
    yield from source.find(*_HIP_WIDTHS)
    yield from _widths_defined_as(source, 64)
    for token in source.find(*_WAVEFRONT_FUNCTIONS):
        if not _holds_number(source, _surroundings(source, token), 31, 32):
            yield token
    loops_from_32 = _loops_from(source, 32)
    for token, lane, width in _shuffles(source):
        if width is not None:
            spans_wavefront = _holds_number(source, width, 64)
        elif source.words[token] in (b"__shfl", b"__shfl_sync"):
            spans_wavefront = not _holds_number(source, _surroundings(source, token), 31, 32)
        else:  # a shorter step gives the same sums at either width
            spans_wavefront = _holds_number(source, lane, 32) or source.starts[token] in loops_from_32
        if spans_wavefront:
            yield token


def assumptions_of_32(source: Source) -> Iterator[Assumption]:
    statements = Statements(source)
    for token in _widths_defined_as(source, 32):
        yield Assumption(token, "this width is fixed at 32")
    for token in source.find(b"32", b"32u", b"32U", b"31", b"31u", b"31U", b"0x1f", b"0x1F", b"5"):
        is_arithmetic = (source.words[token - 1], integer_value(source.words[token])) in _LANE_ARITHMETIC
        is_comparison = source.words[token - 1] == b">" and source.words[token - 2] != b">"
        if is_arithmetic and not is_comparison and names_a_lane(source.run(statements.around(token))):
            yield Assumption(token, "this counts threads in groups of 32")
    for token in source.find(*_GIVE_A_MASK):
        if _WIDE_WORDS.isdisjoint(source.run(statements.around(token))):
            yield Assumption(token, "this mask has a bit for each lane, so 32 bits may not hold it")
    for token in source.find(*TAKE_A_MASK):
        mask = (source.arguments(token + 1) or [range(0)])[0]
        if len(mask) == 1 and (integer_value(source.words[mask.start]) or _FULL_MASK) < _FULL_MASK:
            yield Assumption(mask.start, "this mask names lanes among the first 32 only")
    loops_from_16 = _loops_from(source, 16)
    for token, lane, width in _shuffles(source):
        reaches_32 = _holds_number(source, lane, 16, 31) or source.starts[token] in loops_from_16
        if width is None and reaches_32:
            yield Assumption(token, "this shuffle's steps cover 32 lanes")


def _shuffles(source: Source) -> Iterator[tuple[int, range, range | None]]:
    """Each call of a shuffle, with its lane argument and its width, if it gives one."""
    for token in source.find(*SHUFFLES, *SYNC_SHUFFLES):
        arguments = (source.arguments(token + 1) or [])[1 + (source.words[token] in SYNC_SHUFFLES) :]
        if arguments and source.words[token - 1] != b"define":
            yield token, arguments[0], arguments[1] if len(arguments) > 1 else None


def _widths_defined_as(source: Source, lanes: int) -> Iterator[int]:
    """`#define WARP_SIZE 64`, `kWarpSize = 64`, or a `return 64` in a function of such a name."""
    for token in source.find(*filter(_WIDTH_NAME.search, source.index)):
        words = source.words[token + 1 : token + 4]
        if words[:3] == [b"(", b")", b"{"]:
            body = range(token + 3, source.partner(token + 3) or token)
            branch = source.branch_at(source.starts[token])
            results = {
                at + 1: integer_value(source.words[at + 1]) for at in body if source.words[at] == b"return"
            }
            if lanes == max(filter(None, results.values()), default=None):  # 32 beside 64 is no assumption
                # The function may serve every platform, and only this result be AMD's.
                places = (at for at, value in results.items() if value == lanes)
                yield from (token if source.branch_at(source.starts[at]) is branch else at for at in places)
        elif source.words[token - 1] == b"define" or words[0] in (b"=", b"{"):
            values = [word for word in words if word not in (b"=", b"{", b"(")][:1]
            if lanes in map(integer_value, values):
                yield token


def _surroundings(source: Source, token: int) -> range:
    """The macro or the statement's block that holds a token, as far as it is in the same branch."""
    directive, branch = source.directive_at(token), source.branch_at(source.starts[token])
    if directive:
        return directive.tokens
    scope = source.scope_at(token) or range(token, token)
    if branch is None:
        return scope
    body = source.within(branch.body)
    return range(max(scope.start, body.start), min(scope.stop, body.stop))


def _loops_from(source: Source, start: int) -> Regions:
    """The bodies of the `for` loops whose counter starts at this number."""
    bodies = []
    for loop in Statements(source).controls(b"for"):
        words = source.run(loop.condition)
        if b";" in words and words[: words.index(b";")][-2:] == [b"=", b"%d" % start]:
            bodies.append(source.span(loop.body))
    return Regions(bodies)


def _holds_number(source: Source, tokens: range, *numbers: int) -> bool:
    return any(integer_value(word) in numbers for word in source.run(tokens) if word[:1].isdigit())
