"""The preview in two columns of a terminal, with the changed words marked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from astport.model.plan import Plan
from astport.report.preview.change import Change, Line
from astport.report.preview.lines import hunks
from astport.report.terminal import TAB_SIZE, Terminal, cell_width, joined
from astport.report.words import counted, from_here, printable

_LEAST_WIDTH = 20
# Without colour, changed words are bracketed as by `git diff --word-diff`.
_BRACKETS = {"removed": ("[-", "-]"), "added": ("{+", "+}")}


def render(plan: Plan, changes: Sequence[Change], terminal: Terminal) -> str:
    return joined(_lines(plan, changes, terminal))


def _lines(plan: Plan, changes: Sequence[Change], terminal: Terminal) -> Iterator[str]:
    for change in changes:
        if change.file.output and change.marks:
            title = f"{from_here(change.file.source)} -> {from_here(change.file.output)}"
            yield terminal.paint(title, "bold")
            yield from _file(change, terminal)
            yield ""
    for change in changes:
        if change.file.output and change.file.output != change.file.source and not change.marks:
            yield f"{from_here(change.file.source)} -> {from_here(change.file.output)} (copied unchanged)"
    for path, content in plan.generated.items():
        yield f"{from_here(path)} (new, {counted(len(content.splitlines()), 'line')})"


def _file(change: Change, terminal: Terminal) -> Iterator[str]:
    digits = len(str(max(len(change.old.lines), len(change.new.lines))))
    pane_width = max((terminal.width - 3) // 2, _LEAST_WIDTH)
    left, right = (_Pane(terminal, style, pane_width, digits) for style in _BRACKETS)
    divider = terminal.paint("│", "dim")
    for hunk in hunks(change.blocks, len(change.old.lines)):
        yield terminal.paint(f"{'─' * pane_width}─┼─{'─' * pane_width}", "dim")
        for block, is_change in hunk:
            for old, new in change.rows(block):
                cells = left.cells(old, is_change), right.cells(new, is_change)
                for old_cell, new_cell in zip_longest(*cells, fillvalue=" " * pane_width):
                    yield f"{old_cell} {divider} {new_cell}".rstrip()


class _Pane:
    def __init__(self, terminal: Terminal, style: str, width: int, digits: int) -> None:
        self._terminal = terminal
        self._style = style
        self._digits = digits
        self._room = width - digits - 3
        self._sign, self._colour = ("-", "red") if style == "removed" else ("+", "green")

    def cells(self, line: Line | None, is_change: bool) -> list[str]:
        """A line as rows of the pane's width. Long lines wrap, so that no change is hidden."""
        if line is None:
            return []
        gutter = f"{line.number:>{self._digits}} {self._sign if is_change else ' '} "
        rows = [self._terminal.paint(gutter, self._colour if is_change else "dim")]
        free = self._room
        for text, is_marked in self._words(line, is_change):
            at = 0
            while at < len(text):
                part = _fitting(text[at : at + free], free)
                if part:
                    rows[-1] += self._terminal.paint(part, self._style) if is_marked else part
                    at, free = at + len(part), free - cell_width(part)
                else:
                    rows[-1] += " " * free
                    rows.append(" " * len(gutter))
                    free = self._room
        rows[-1] += " " * free
        return rows

    def _words(self, line: Line, is_change: bool) -> Iterator[tuple[str, bool]]:
        opening, closing = ("", "") if self._terminal.colour else _BRACKETS[self._style]
        for piece, fix in line.pieces:
            text = printable(piece).replace("\t", " " * TAB_SIZE)
            yield (f"{opening}{text}{closing}", True) if fix and is_change and text else (text, False)


def _fitting(part: str, room: int) -> str:
    while cell_width(part) > room:
        part = part[:-1]
    return part
