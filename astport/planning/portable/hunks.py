"""Groups edits into the smallest runs of whole lines that an `#if` can choose between."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from astport.model import Edit, Fix, Span
from astport.text import Source
from astport.text.directives import Directive, line_break, text_start

_CONDITIONAL = re.compile(rb"^\s*#\s*(if|el|endif)", re.MULTILINE)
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
        if _CONDITIONAL.search(edit.text):  # its other half must be in the same variant
            span = lines(min(each.start for each in fix.edits), max(each.end for each in fix.edits))
        elif edit.start == edit.end == span.start and edit.text.endswith((b"\n", b"\r")):
            span = Span(edit.start, edit.start)
        elif call := next((each for each in calls if each.start < span.end and span.start < each.end), None):
            span = lines(min(call.start, span.start), max(call.end, span.end))
        hunk = Hunk(span, [(edit, fix)], _condition_at(source, span))
        while hunks and _adjoin(source, hunks[-1], hunk):
            earlier = hunks.pop()
            span = Span(min(earlier.span.start, hunk.span.start), max(earlier.span.end, hunk.span.end))
            hunk = Hunk(span, earlier.edits + hunk.edits, _condition_at(source, span))
        hunks.append(hunk)
    return hunks


def is_balanced(lines: bytes) -> bool:
    """Whether each #if, #else and #endif in these lines has the rest of its group there too."""
    keywords = [each.keyword for each in Source(Path(), lines).directives] if b"#" in lines else []
    depth = 0
    for keyword in keywords:
        if not depth and keyword.startswith((b"el", b"endif")):
            return False
        depth += keyword.startswith(b"if") - (keyword == b"endif")
    return not depth


def _condition_at(source: Source, span: Span) -> Directive | None:
    tokens = source.within(span)
    directive = source.directive_at(tokens.start) if tokens and source.group_of(tokens.start) else None
    return directive if directive and directive.tokens == tokens else None


def _adjoin(source: Source, first: Hunk, second: Hunk) -> bool:
    is_next = not (
        first.condition or second.condition or source.text[first.span.end : second.span.start].strip()
    )
    return is_next or second.span.start < first.span.end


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
