"""Combines fixes into one new text. Bytes outside the edits survive."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from astport.model import Edit, Fix


def merge(fixes: Iterable[Fix]) -> tuple[list[Fix], list[tuple[Fix, Fix]]]:
    """The fixes that land, in source order, and each one that lost, with the earlier one that it lost to.

    Replacements conflict if they overlap. An insertion conflicts only with a replacement that it is
    strictly inside. Fixes with the same edits count once.
    """
    distinct = _distinct(fixes)
    claims = _Claims([edit for fix in distinct for edit in fix.edits])
    kept: list[Fix] = []
    lost: list[tuple[Fix, Fix]] = []
    for fix in distinct:
        if winner := claims.rival(fix):
            lost.append((fix, winner))
        else:
            claims.take(fix)
            kept.append(fix)
    return sorted(kept, key=lambda fix: min((edit.start for edit in fix.edits), default=0)), lost


def ordered_edits(fixes: Iterable[Fix]) -> list[tuple[Edit, Fix]]:
    """Each edit with its fix, in the order that their texts stand in the result."""
    pairs = ((edit, fix) for fix in fixes for edit in fix.edits)
    return sorted(pairs, key=lambda pair: (pair[0].start, pair[0].end, pair[0].rank))


def apply(text: bytes, fixes: Iterable[Fix]) -> bytes:
    """`text` with fixes that `merge` kept."""
    pieces = []
    position = 0
    for edit, fix in ordered_edits(fixes):
        if not position <= edit.start <= edit.end <= len(text):
            raise ValueError(f"{edit} overlaps another edit or leaves the text: {fix.reason}")
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return b"".join([*pieces, text[position:]])


def _distinct(fixes: Iterable[Fix]) -> list[Fix]:
    """The first fix with each set of edits. It takes over the headers that its doubles ask for."""
    first: dict[tuple[Edit, ...] | tuple[str, ...], Fix] = {}
    for fix in fixes:
        key = tuple(sorted(fix.edits)) or fix.needs
        earlier = first.setdefault(key, fix)
        if earlier.needs != fix.needs:
            first[key] = earlier._replace(needs=tuple(dict.fromkeys(earlier.needs + fix.needs)))
    return list(first.values())


class _Claims:
    """Which fix holds which part of the text.

    Only offsets where an edit starts or ends matter. The n-th of them is cell 2n, and the stretch
    from there to the next is cell 2n + 1.
    """

    def __init__(self, edits: Sequence[Edit]) -> None:
        offsets = sorted({offset for edit in edits for offset in (edit.start, edit.end)})
        self._cell = {offset: 2 * number for number, offset in enumerate(offsets)}
        self._replaced = bytearray(2 * len(offsets))
        self._taken = bytearray(2 * len(offsets))  # replaced, or inserted at
        self._holder: dict[int, Fix] = {}

    def rival(self, fix: Fix) -> Fix | None:
        for cells, is_insertion in self._cells(fix):
            cell = (self._replaced if is_insertion else self._taken).find(1, cells.start, cells.stop)
            if cell >= 0:
                return self._holder[cell]
        return None

    def take(self, fix: Fix) -> None:
        for cells, is_insertion in self._cells(fix):
            for cell in cells:
                self._taken[cell] = True
                self._replaced[cell] = not is_insertion
                self._holder.setdefault(cell, fix)

    def _cells(self, fix: Fix) -> Iterator[tuple[range, bool]]:
        for edit in fix.edits:
            start, end = self._cell[edit.start], self._cell[edit.end]
            yield (range(start, start + 1), True) if start == end else (range(start + 1, end), False)
