"""Groups edits into the smallest runs of whole lines that an `#if` can choose between."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from astport.model import Edit, Fix, Span
from astport.text import Source
from astport.text.directives import Directive, line_break, text_start

_LONGEST_MACRO_CALL = 12  # lines; a longer one is cut, which GCC and clang allow


@dataclass
class Hunk:
    span: Span  # empty if it only adds lines
    edits: list[tuple[Edit, Fix]]
    condition: Directive | None  # the #if that it is, if it is one


def hunks_of(source: Source, edits: Iterable[tuple[Edit, Fix]], macros: Collection[bytes]) -> list[Hunk]:
    """`edits` are in order. `macros` are the names whose arguments should hold no directive."""
    starts = [text_start(source.text), *_line_starts(source), len(source.text)]

    def lines(start: int, end: int) -> Span:
        first, last = (min(bisect_right(starts, at), len(starts) - 1) for at in (start, max(start, end - 1)))
        return Span(starts[first - 1], starts[last])

    calls = list(_macro_calls(source, macros))
    hunks: list[Hunk] = []
    for edit, fix in edits:
        span = lines(edit.start, edit.end)
        if edit.start == edit.end == span.start and edit.text.endswith((b"\n", b"\r")):
            span = Span(edit.start, edit.start)
        elif call := next((each for each in calls if each.start < span.end and span.start < each.end), None):
            span = lines(min(call.start, span.start), max(call.end, span.end))
        token = source.token_at(span.start)
        hunk = Hunk(
            span,
            [(edit, fix)],
            source.directive_at(token) if span.end > span.start and source.group_of(token) else None,
        )
        while hunks and _adjoin(source, hunks[-1], hunk):
            earlier = hunks.pop()
            span = Span(min(earlier.span.start, hunk.span.start), max(earlier.span.end, hunk.span.end))
            hunk = Hunk(span, earlier.edits + hunk.edits, hunk.condition)
        hunks.append(hunk)
    return hunks


def _adjoin(source: Source, first: Hunk, second: Hunk) -> bool:
    return first.condition is second.condition and not source.text[first.span.end : second.span.start].strip()


def _line_starts(source: Source) -> Iterator[int]:
    """Where a directive may stand: not inside a comment, a literal or a spliced line."""
    for gap, start in zip(source.gaps, source.starts, strict=True):
        rest = gap.removeprefix(source.text[: text_start(source.text)]) if start == len(gap) else gap
        while len(rest) > 0 and rest != b" " and (length := line_break(rest)):
            rest = rest[length:]
            if start - len(rest) < len(source.text):
                yield start - len(rest)


def _macro_calls(source: Source, macros: Collection[bytes]) -> Iterator[Span]:
    """Those that take several lines, the outer ones first."""
    for token in source.find(*source.index.keys() & macros):
        closing = source.closing_parenthesis(token + 1)
        if closing and not source.directive_at(token) and not source.directives_in(range(token, closing)):
            span = source.span(range(token, closing + 1))
            if 0 < source.line_of(span.end) - source.line_of(span.start) < _LONGEST_MACRO_CALL:
                yield span
