"""What astport tells the user: findings, usage counts and progress."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from astport.model.edits import Span

Progress = Callable[[str, int, int], None]  # the stage's name, how much of it is done, and its total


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
    switch: str = ""  # the directive that keeps every unit from compiling this place, if one does
    units: tuple[Path, ...] = ()  # of a blocker: the sources whose units compile it


class Usage(NamedTuple):
    """How many uses of one CUDA library a file has, and how many of them port by themselves."""

    ported: int
    total: int


def display(text: bytes) -> str:
    """Source bytes as text for people. Never written back to a source."""
    return text.removeprefix(BOM_UTF8).decode(errors="replace")
