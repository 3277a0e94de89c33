"""Statements and control flow as tokens show them, for findings that must also see switched-off code."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from astport.text.source import Source


class Control(NamedTuple):
    """An `if` or a loop."""

    keyword: int  # for `do ... while`, the `while`
    condition: range  # all that is inside the brackets
    body: range


class Statements:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._stops = [*source.find(b";", b"{", b"}"), len(source.words) - 1]
        self._limits = sorted({*self._stops, *(line.tokens[-1] for line in source.directives)})

    def around(self, token: int) -> range:
        """The tokens between the nearest semicolons, braces or directives on either side."""
        at = bisect_left(self._limits, token)
        stop = self._limits[at]
        is_own = self._source.words[stop] not in (b";", b"{", b"}", b"")  # a directive's last token
        return range(self._limits[at - 1] + 1 if at else 0, stop + is_own)

    def body_from(self, start: int) -> range:
        """The block that opens here, or else all up to the next semicolon or the end of the next block."""
        source = self._source
        token = start
        while source.words[token] in (b"if", b"for", b"while") and source.words[token + 1] == b"(":
            token = (source.partner(token + 1) or token + 1) + 1
        stop = self._stops[bisect_left(self._stops, token)]
        return range(start, (source.partner(stop) or stop) + 1 if source.words[stop] == b"{" else stop)

    def controls(self, *keywords: bytes) -> Iterator[Control]:
        source = self._source
        for keyword in source.find(*keywords):
            closing = source.closing_parenthesis(keyword + 1)
            if closing is None or source.words[keyword - 1] == b"#":
                continue
            opening = source.partner(keyword - 1) if source.words[keyword - 1] == b"}" else None
            if source.words[keyword] == b"while" and opening and source.words[opening - 1] == b"do":
                body = range(opening, keyword)
            else:
                body = self.body_from(closing + 1)
            yield Control(keyword, range(keyword + 2, closing), body)

    def alternative(self, choice: Control) -> range | None:
        """What follows an `if`'s `else`."""
        words = self._source.words
        after = choice.body.stop + (words[choice.body.stop] == b";")
        return self.body_from(after + 1) if words[after] == b"else" else None
