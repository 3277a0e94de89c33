"""Mends what breaks where HIP lacks a status, or has one status or type for two of CUDA's."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from astport.model import Fix, codes, display, insert, replace
from astport.passes.base import Output, Pass
from astport.semantics.overloads import Overload, overloads_taking
from astport.semantics.templates import head_start
from astport.semantics.uses import Use
from astport.semantics.view import View
from astport.target.catalog import Kind, Status, Symbol
from astport.text import Branch

# Each of these has the same twin as another type, so overloads on the two collide.
_SECOND_TYPES = frozenset(
    {"CUresult", "cudaError_enum", "CUarray", "CUmipmappedArray", "CUgraphicsResource", "CUdevice_attribute"}
)
_ADDRESS = "CUdeviceptr"
_ABSENT = "HIP has no such value"
_STATUS_TYPE = re.compile(r"(cudaError(_enum)?|(cu[a-z]+|nvrtc)(Status|Result)(_t)?) = ")


class Label(NamedTuple):
    use: Use
    tokens: range  # `case NAME:`, or the use of a macro that makes the whole case


def run(view: View) -> Iterator[Output]:
    switches = defaultdict(list)
    for label in _labels(view):
        if label.use.symbol.status is Status.UNSUPPORTED:
            yield _disable(view, label, _ABSENT)
        else:
            switches[view.source.scope_at(label.use.token), _twin_value(label.use.symbol)].append(label)
    for labels in (labels for labels in switches.values() if len(labels) > 1):
        yield from _merged(view, labels)
    yield from _comparisons(view)
    yield from _collisions(view)
    yield from _specialisations(view)


def _labels(view: View) -> Iterator[Label]:
    source = view.source
    if b"switch" not in source.index:
        return
    for use in view.uses:
        start, stop = use.written.start, use.written.stop
        while source.words[start - 1] == b"::":  # as in `::cudaError::cudaSuccess`
            start -= 1 if source.words[start - 2] in (b"case", b"(") else 2
        if use.symbol.kind is not Kind.ENUMERATOR:
            continue
        if source.words[start - 1] == b"case" and source.words[stop] == b":":
            yield Label(use, range(start - 1, stop + 1))
        elif source.words[start - 1] == b"(" and _makes_a_case(view, source.words[start - 2]):
            closing = source.partner(start - 1)
            if closing and b"*/" not in source.spelling(range(start, closing)):
                yield Label(use, range(start - 2, closing + 1))


def _makes_a_case(view: View, name: bytes) -> bool:
    """Whether a macro is `case FIRST_PARAMETER: ...`, and nothing falls through its end."""
    definitions = view.macros.by_name.get(name, ())
    return bool(definitions) and all(
        each.parameters
        and each.body[:3] == (b"case", each.parameters[0], b":")
        and each.body.count(b"case") == 1
        and not {b"return", b"break"}.isdisjoint(each.body)
        for each in definitions
    )


def _twin_value(symbol: Symbol) -> str:
    return (symbol.twin_declaration or symbol.declaration).partition(" = ")[2] or symbol.twin or ""


def _disable(view: View, label: Label, why: str) -> Fix:
    """The label becomes a comment. The statements after it stay, for any label that falls into them."""
    source = view.source
    is_written_out = source.words[label.tokens.start] == b"case"
    text = b"case %s:" % source.words[label.use.token] if is_written_out else source.spelling(label.tokens)
    edit = replace(source.span(label.tokens), b"/* %s (%s) */" % (text, why.encode()))
    return Fix(f"`{label.use.symbol.name}` cannot be a label: {why}", (edit,), typed=label.use.typed)


def _merged(view: View, labels: list[Label]) -> Iterator[Output]:
    """Of the labels that get one value, keep the one that is surest to be there, then the best named."""
    source = view.source

    def branches(label: Label) -> list[Branch]:
        branch, found = source.branch_at(source.starts[label.use.token]), []
        while branch:
            found.append(branch)
            branch = branch.parent
        return found

    def are_exclusive(first: Label, second: Label) -> bool:
        return any(a is not b and a.group is b.group for a in branches(first) for b in branches(second))

    kept: list[Label] = []
    for label in sorted(labels, key=lambda each: (len(branches(each)), -_likeness(each.use.symbol))):
        name = label.use.symbol.name
        rivals = (each for each in kept if each.use.symbol.name != name and not are_exclusive(each, label))
        if (winner := next(rivals, None)) is None:
            kept.append(label)
            continue
        yield _disable(view, label, f"the same as {winner.use.symbol.twin} in HIP")
        if not _share_statements(view, label, winner):
            message = (
                f"`{name}` and `{winner.use.symbol.name}` are one value in HIP, which takes the latter's case"
            )
            yield source.finding(codes.STATUS_MERGED, source.span(label.use.token), name, message)


def _likeness(symbol: Symbol) -> float:
    from difflib import SequenceMatcher

    return SequenceMatcher(None, symbol.name.lower(), (symbol.twin or "").lower()).ratio()


def _share_statements(view: View, *labels: Label) -> bool:
    first, second = sorted(label.tokens.start for label in labels)
    return b";" not in view.source.run(range(first, second)) and view.source.words[first] == b"case"


def _comparisons(view: View) -> Iterator[Output]:
    """No status is -1, so it can stand for one that HIP never returns."""
    source = view.source
    for use in view.uses:
        symbol = use.symbol
        if symbol.kind is not Kind.ENUMERATOR or symbol.twin or not _STATUS_TYPE.match(symbol.declaration):
            continue
        if {source.words[use.written.start - 1], source.words[use.written.stop]} & {b"==", b"!="}:
            span = source.span(use.written)
            edit = replace(span, b"-1 /* %s (%s) */" % (source.words[use.token], _ABSENT.encode()))
            yield Fix(f"HIP never returns `{symbol.name}`", (edit,), typed=use.typed)
            yield source.finding(codes.STATUS_ABSENT, span, symbol.name, f"HIP never returns `{symbol.name}`")


def _collisions(view: View) -> Iterator[Output]:
    source = view.source
    uses = [use for use in view.uses if use.symbol.name in _SECOND_TYPES or use.symbol.name == _ADDRESS]
    tokens = {use.token for use in uses}
    for identity, group in overloads_taking(source, view.catalog, sorted(tokens)).items():
        seconds = [each for each in group if not tokens.isdisjoint(each.parameters)]
        is_alone_here = len(seconds) == len(group)
        if is_alone_here and identity not in view.setting.runtime_overloads:
            continue
        # A unit that sees only this header must be able to instantiate the template.
        is_complete = not is_alone_here or any(
            source.words[each.parameters.stop + 1] == b"{" for each in group
        )
        for overload in seconds:
            name = display(source.words[overload.name])
            span = source.span(overload.name)
            message = f"two overloads of `{name}` take the same types in HIP"
            if is_complete and _can_give_way(view, overload):
                edit = insert(source.starts[overload.start], b"template <typename...> ")
                yield Fix(f"{message}, so this one gives way", (edit,), typed=False)
                yield source.finding(codes.STATUS_MERGED, span, name, f"{message}; the other gets every call")
            else:
                yield source.finding(codes.NAME_COLLISION, span, name, message)


def _specialisations(view: View) -> Iterator[Output]:
    """`template <> struct Traits<CUresult>` beside the same for `cudaError_t`."""
    source = view.source
    by_twin = defaultdict(list)
    for use in view.uses:
        is_argument = (source.words[use.token - 1], source.words[use.token + 1]) == (b"<", b">")
        head = source.words[head_start(source, use.token) : use.token] if is_argument else []
        if head[:3] == [b"template", b"<", b">"] and b"(" not in head:
            member = source.words[use.token + 3] if source.words[use.token + 2] == b"::" else b""
            by_twin[head[-2], member, use.symbol.twin].append(use)
    for (name, _, _), uses in by_twin.items():
        if len({use.symbol.name for use in uses}) > 1:
            message = f"two specialisations of `{display(name)}` are for the same type in HIP"
            yield source.finding(codes.NAME_COLLISION, source.span(uses[-1].token), display(name), message)


def _can_give_way(view: View, overload: Overload) -> bool:
    """A template loses to a plain function with the same parameters, and is still checked and kept."""
    head = view.source.run(range(overload.start, overload.name))
    tail = view.source.run(range(overload.parameters.stop, overload.parameters.stop + 4))
    is_address = _ADDRESS.encode() in view.source.run(overload.parameters)
    return not is_address and {b"template", b"virtual", b"override", b"friend"}.isdisjoint(head + tail)


PASS = Pass("statuses", "Mends case labels and overloads where HIP lacks or merges statuses", run)
