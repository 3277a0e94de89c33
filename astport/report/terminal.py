"""Colours, tables and carets for plain text. These are ANSI codes, since rich takes too long to import."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from astport.report.words import printable

TAB_SIZE = 4
_EXCERPT_WIDTH = 120
_CODES = {
    "bold": "1",
    "dim": "2",
    "red": "31",
    "green": "32",
    "yellow": "33",
    "cyan": "36",
    "removed": "1;97;41",
    "added": "1;97;42",
    "blocker": "1;31",
    "review": "1;33",
    "note": "1;36",
}


@dataclass(frozen=True)
class Terminal:
    colour: bool = False
    width: int = 120

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self.colour and text else text

    def excerpt(self, number: int, line: str, start: int, end: int, style: str) -> Iterator[str]:
        """A numbered source line with carets under `line[start:end]`. A very long line is cut around them."""
        before, marked, after = (
            printable(part).replace("\t", " " * TAB_SIZE)
            for part in (line[:start], line[start:end], line[end:])
        )
        if len(before + marked + after) > _EXCERPT_WIDTH:
            before = before if len(before) <= _EXCERPT_WIDTH // 2 else "..." + before[-_EXCERPT_WIDTH // 2 :]
            room = _EXCERPT_WIDTH - len(before)
            if len(marked + after) > room:
                marked, after = marked[:room], after[: max(room - len(marked), 0)] + "..."
        gutter = f"{number:>6}"
        yield f"{self.paint(gutter + ' |', 'dim')} {before}{marked}{after}".rstrip()
        carets = self.paint("^" * max(cell_width(marked), 1), style)
        yield f"{self.paint(' ' * len(gutter) + ' |', 'dim')} {' ' * cell_width(before)}{carets}"


def cell_width(text: str) -> int:
    """How many columns of a terminal the text takes."""
    if text.isascii():
        return len(text)
    visible = (character for character in text if not unicodedata.combining(character))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in visible)


def table(rows: Sequence[Sequence[str]], align: str) -> Iterator[str]:
    """Indented rows in columns; `align` has a `<` or a `>` for each."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (f"{cell:{side}{width}}" for cell, side, width in zip(row, align, widths, strict=True))
        yield f"  {'  '.join(cells)}".rstrip()


def joined(lines: Iterator[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
