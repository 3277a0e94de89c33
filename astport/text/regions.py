"""A set of byte ranges that answers quickly whether it holds an offset."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable

from astport.model import Span


class Regions:
    def __init__(self, spans: Iterable[Span]) -> None:
        self._edges: list[int] = []  # start, end, start, end...
        for start, end in sorted(spans):
            if self._edges and start <= self._edges[-1]:
                self._edges[-1] = max(end, self._edges[-1])
            else:
                self._edges += (start, end)

    def __contains__(self, offset: int) -> bool:
        return bisect_right(self._edges, offset) % 2 == 1

    def __bool__(self) -> bool:
        return bool(self._edges)
