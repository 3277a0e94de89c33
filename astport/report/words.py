"""Names, counts and users' text, made fit to show."""

from __future__ import annotations

import re
from pathlib import Path

# What could move the cursor, recolour a terminal or reorder a line, and bytes of a path that are no text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line in which each control character but the tab is spelled out."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def relative(path: Path, folder: Path) -> str:
    """A path from the folder, or the absolute path of what lies outside it."""
    return "." if path == folder else str(path).removeprefix(str(folder).rstrip("/") + "/")


def from_here(path: Path) -> str:
    """A path as the user would type it, which terminals and editors can follow."""
    return printable(relative(path, Path.cwd()))
