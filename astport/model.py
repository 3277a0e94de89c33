"""What passes produce: edits, fixes and findings. Offsets count bytes of the original file."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

Progress = Callable[[str, int, int], None]  # the stage's name, how much of it is done, and its total


class Span(NamedTuple):
    start: int
    end: int

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end


class Edit(NamedTuple):
    """Replaces the bytes from `start` to `end`; an insertion has both equal.

    Insertions at one offset land in order of `rank`. `wrap` sets it so that wrappers nest.
    """

    start: int
    end: int
    text: bytes
    rank: int = 0


_CLOSING_FIRST = -(1 << 62)


def replace(span: Span, text: bytes) -> Edit:
    return Edit(span.start, span.end, text)


def insert(offset: int, text: bytes) -> Edit:
    return Edit(offset, offset, text)


def wrap(span: Span, before: bytes, after: bytes, *, outer: bool = False) -> tuple[Edit, Edit]:
    """Surrounds a span. Of two wrappers the wider is outside; `outer` settles a tie."""
    width = 2 * (span.end - span.start) + outer
    return Edit(span.start, span.start, before, -width), Edit(
        span.end, span.end, after, _CLOSING_FIRST + width
    )


class Fix(NamedTuple):
    """Edits that land together or not at all."""

    reason: str
    edits: tuple[Edit, ...]
    # Headers that the new text needs: "<hip/hip_fp16.h>", or "warp.h" for a compat header.
    # A fix with no edits only asks for them.
    needs: tuple[str, ...] = ()
    typed: bool = True  # False where there was no AST, and tokens decided
    pass_name: str = ""  # filled in when the pass has run


class Severity(StrEnum):
    BLOCKER = "blocker"
    REVIEW = "review"
    NOTE = "note"


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    severity: Severity
    symbol: str
    path: Path
    span: Span
    line: int  # from 1
    column: int  # from 1, in characters of `source_line`
    source_line: str
    message: str
    advice: str


class Usage(NamedTuple):
    """How many uses of one CUDA library a file has, and how many of them port by themselves."""

    ported: int
    total: int


def display(text: bytes) -> str:
    """Source bytes as text for people. Never written back to a source."""
    return text.decode("utf-8-sig", "replace")
