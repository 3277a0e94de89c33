"""Keeps one width of a warp throughout a unit. The warp functions themselves are rows of the catalog."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Finding, Fix, Span, codes, display, insert, replace, wrap
from astport.passes.base import Output, Pass, Settled
from astport.semantics.declarators import used_namespaces
from astport.semantics.uses import Use
from astport.semantics.view import View
from astport.semantics.warp_width import assumptions_of_32, native_evidence, uses_of_hardware_width
from astport.target.catalog import Kind
from astport.text import Source
from astport.text.chevrons import postfix_start
from astport.text.conditions import integer_value
from astport.text.facts import Reference

_SIZE_HEADER = "warp/size.h"
_PROPERTY = "cudaDeviceProp::warpSize"
# Where there are no types, one of these in the file tells that `.warpSize` is the device's.
_SOURCES_OF_PROPERTIES = (b"cudaDeviceProp", b"getCurrentDeviceProperties", b"getDeviceProperties")
_ATTRIBUTE_GETTERS = ("cudaDeviceGetAttribute", "cuDeviceGetAttribute")
_WARP_SIZE_ATTRIBUTES = ("cudaDevAttrWarpSize", "CU_DEVICE_ATTRIBUTE_WARP_SIZE")
# CUB's warp collectives, each with its template arguments before the width: None, or the default.
_BEFORE_THE_WIDTH: dict[bytes, tuple[bytes | None, ...]] = {
    b"WarpReduce": (None,),
    b"WarpScan": (None,),
    b"WarpExchange": (None, None),
    b"WarpMergeSort": (None, None),
    b"WarpLoad": (None, None, b"hipcub::WARP_LOAD_DIRECT"),
    b"WarpStore": (None, None, b"hipcub::WARP_STORE_DIRECT"),
}
_WARP_STRIPED = (
    b"LoadDirectWarpStriped",
    b"StoreDirectWarpStriped",
    b"BlockedToWarpStriped",
    b"WarpStripedToBlocked",
)


def run(view: View) -> Iterator[Output]:
    source = view.source
    is_native = "32" not in view.setting.warp_modes
    yield from _choice_of_width(view)
    if "native" in view.setting.warp_modes:
        yield from _assumptions(view)
    for use in view.uses:
        name, is_hip = use.symbol.name, view.platforms.amd_only(source.starts[use.token])
        if name == "warpSize":
            if is_native or is_hip or source.words[use.token - 1] in (b".", b"->"):
                yield Settled(source.span(use.token))
        elif is_hip and use.symbol.compat == "warp/intrinsics.h":
            yield Settled(source.span(use.token))
        elif name in _ATTRIBUTE_GETTERS and not (is_native or is_hip):
            yield from _attribute(view, use)
    if not is_native:
        yield from _properties(view)
        yield from _cub(view)


def _choice_of_width(view: View) -> Iterator[Finding]:
    source, chosen = view.source, view.options.warp
    tokens = uses_of_hardware_width(view.platforms)
    if not tokens or chosen == "native":
        return
    evidence = native_evidence(view.platforms)
    span = evidence or source.span(tokens[0])
    word = display(source.text[span.start : span.end])
    word = f"return {word}" if word[0].isdigit() else word
    if evidence and chosen is None:
        message = f"`{word}` uses the hardware's width, so every unit that holds this code keeps that width"
        yield source.finding(codes.NATIVE_WARP, span, word, message)
    elif "32" in view.setting.warp_modes:
        why = "--warp 32 was given" if chosen else "the port does not switch this branch on"
        message = f"`{word}` uses the hardware's width, but the other warps have 32 lanes: {why}"
        yield source.finding(codes.MIXED_WARP_WIDTHS, span, word, message)


def _assumptions(view: View) -> Iterator[Finding]:
    source = view.source
    lines = set()
    for token, what in assumptions_of_32(source):
        span = source.span(token)
        if not view.platforms.amd_only(span.start) and source.line_of(span.start) not in lines:
            lines.add(source.line_of(span.start))
            message = f"{what}, but this unit's warps have the hardware's width"
            yield source.finding(codes.ASSUMES_32_LANES, span, display(source.words[token]), message)


def _attribute(view: View, getter: Use) -> Iterator[Output]:
    """A query that asks for the size of a warp, or that may do so through a variable."""
    arguments = view.source.arguments(getter.token + 1) or []
    if len(arguments) != 3:
        return
    named = [view.use_at[token].symbol for token in arguments[1] if token in view.use_at]
    constants = [symbol.name for symbol in named if symbol.kind is Kind.ENUMERATOR]
    is_certain = any(name in _WARP_SIZE_ATTRIBUTES for name in constants)
    span = view.source.span(getter.token)
    if "c" in view.setting.languages:
        if is_certain:
            yield _wavefront_in_c(view, span)
    elif is_certain or not constants:
        edit = replace(span, b"astport::device_get_attribute")
        yield Fix("asked for the size of a warp, this gives 32", (edit,), (_SIZE_HEADER,), getter.typed)


def _properties(view: View) -> Iterator[Output]:
    """Reads of `cudaDeviceProp::warpSize`."""
    source = view.source
    has_own_member = any(name.endswith("::warpSize") for name, _ in view.setting.declared)
    for token in source.find(b"warpSize"):
        read = _member_read(source, token)
        if read is None or view.platforms.amd_only(source.starts[token]):
            continue
        meanings = {each.name for each in view.facts.at(Reference, source.starts[token])}
        if not (_PROPERTY in meanings if meanings else source.find(*_SOURCES_OF_PROPERTIES)):
            continue
        if len(meanings) > 1 or (has_own_member and not meanings):
            message = "this may read a device's wavefront size or the project's own member, so it stays"
            advice = "Where it is the device's, pass it through `astport::warp_width`."
            yield source.finding(codes.MIXED_WARP_WIDTHS, source.span(token), "warpSize", message, advice)
        elif "c" in view.setting.languages:
            yield _wavefront_in_c(view, source.span(token))
        else:
            edits = wrap(source.span(read), b"astport::warp_width(", b")")
            reason = "the device reports its wavefront's size, and a warp has 32 lanes"
            yield Fix(reason, edits, (_SIZE_HEADER,), typed=bool(meanings))


def _member_read(source: Source, member: int) -> range | None:
    """`object.member`, unless it is written to, has its address taken, or is wrapped already."""
    if source.words[member - 1] not in (b".", b"->") or source.after(member) in (b"=", b"{"):
        return None
    macro = source.macro_at(member)
    start = postfix_start(source, member - 1, macro.body.start if macro else 0)
    is_address = source.before(start) == b"&" and source.words[start - 2] in (b"(", b",", b"=")
    is_wrapped = source.words[start - 2 : start] == [b"warp_width", b"("]
    return None if is_address or is_wrapped or start == member - 1 else range(start, member + 1)


def _wavefront_in_c(view: View, span: Span) -> Finding:
    message = "this reads the wavefront's size, but the kernels' warps have 32 lanes"
    advice = "astport's helper needs C++. Where the number sizes a launch, write 32."
    return view.source.finding(codes.MIXED_WARP_WIDTHS, span, "warpSize", message, advice)


def _cub(view: View) -> Iterator[Output]:
    source = view.source
    for token in source.find(*_BEFORE_THE_WIDTH, *_WARP_STRIPED):
        if not _is_cubs(view, token) or view.platforms.amd_only(source.starts[token]):
            continue
        if source.words[token] in _BEFORE_THE_WIDTH:
            yield from _collective(view, token)
        else:
            problem = "stripes across a wavefront in hipCUB, not across 32 lanes"
            yield _cub_finding(
                view, token, problem, "Check code that relies on which thread holds which item."
            )


def _is_cubs(view: View, token: int) -> bool:
    source = view.source
    if references := view.facts.at(Reference, source.starts[token]):
        return all(each.name.startswith("cub::") for each in references)
    if source.words[token - 1] != b"::":
        return b"cub" in used_namespaces(source)
    scope = source.words[token - 2]
    return dict(view.setting.namespace_aliases).get(scope, scope) == b"cub"


def _collective(view: View, token: int) -> Iterator[Output]:
    source = view.source
    closing = source.closing_angle(token + 1) if source.words[token + 1] == b"<" else None
    if closing is None:
        return
    arguments = source.split(range(token + 2, closing))
    before = _BEFORE_THE_WIDTH[source.words[token]]
    omitted = before[len(arguments) :]
    if len(arguments) > len(before):
        width = integer_value(source.spelling(arguments[len(before)]))
        if width and width & (width - 1):
            problem = f"fits one group of {width} lanes in a wavefront under hipCUB, not one in each 32"
            yield _cub_finding(view, token, problem, "Round the width up to a power of two.")
    elif None in omitted or not view.macros.with_commas.isdisjoint(source.words[token + 2 : closing]):
        problem = "has its arguments in a macro, and hipCUB's default width is the wavefront's"
        yield _cub_finding(view, token, problem, "Give the width as a template argument.")
    else:
        text = b"".join(b", " + each for each in (*filter(None, omitted), b"astport::warp_size"))
        reason = "CUB's default width is 32 lanes, and hipCUB's is the wavefront's"
        typed = bool(view.facts.at(Reference, source.starts[token]))
        yield Fix(reason, (insert(source.end(closing - 1), text),), (_SIZE_HEADER,), typed)


def _cub_finding(view: View, token: int, problem: str, advice: str) -> Finding:
    source = view.source
    name = f"cub::{display(source.words[token])}"
    return source.finding(codes.MIXED_WARP_WIDTHS, source.span(token), name, f"`{name}` {problem}", advice)


PASS = Pass(
    "warp",
    "Keeps a warp at 32 lanes, or finds what assumes 32 at the native width",
    run,
    watches=(*_BEFORE_THE_WIDTH, *_WARP_STRIPED),
)
