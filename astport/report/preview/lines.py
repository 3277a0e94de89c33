"""Finds the lines that differ between two texts, in time close to linear."""

from __future__ import annotations

import io
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

CONTEXT = 3  # unchanged lines shown around a change
_SMALL = 40_000  # old lines times new lines, up to which difflib's quadratic search is affordable


class Block(NamedTuple):
    """Old lines that give way to new ones. Lines count from 0, and either range may be empty."""

    old: range
    new: range


def split_lines(text: bytes) -> list[bytes]:
    """Lines with their ends, as git sees them: a lone carriage return ends none."""
    return io.BytesIO(text).readlines()


def differing(old: Sequence[bytes], new: Sequence[bytes], within: Block | None = None) -> list[Block]:
    """The blocks that differ, in order. Lines that occur once on each side pin the texts together."""
    blocks = []
    pending = [within or Block(range(len(old)), range(len(new)))]
    while pending:
        block = _trimmed(old, new, pending.pop())
        size = len(block.old) * len(block.new)
        if size > 1 and (pins := _pins(old, new, block, exhaustive=size <= _SMALL)):
            pending += reversed(list(_between(pins, block)))
        elif block.old or block.new:
            blocks.append(block)
    return blocks


def _trimmed(old: Sequence[bytes], new: Sequence[bytes], block: Block) -> Block:
    left, right = block
    while left and right and old[left[0]] == new[right[0]]:
        left, right = left[1:], right[1:]
    while left and right and old[left[-1]] == new[right[-1]]:
        left, right = left[:-1], right[:-1]
    return Block(left, right)


def _pins(
    old: Sequence[bytes], new: Sequence[bytes], block: Block, exhaustive: bool
) -> list[tuple[int, int]]:
    """Pairs of equal lines, rising on both sides."""
    left, right = old[block.old.start : block.old.stop], new[block.new.start : block.new.stop]
    if exhaustive:
        runs = SequenceMatcher(None, left, right, autojunk=False).get_matching_blocks()
        return [(block.old[a + step], block.new[b + step]) for a, b, size in runs for step in range(size)]
    left_counts, right_counts = Counter(left), Counter(right)
    unique = {line: at for at, line in zip(block.new, right, strict=True) if right_counts[line] == 1}
    pairs = zip(block.old, left, strict=True)
    return _longest_rising(
        [(at, unique[line]) for at, line in pairs if left_counts[line] == 1 and line in unique]
    )


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    tails: list[int] = []  # for each length, the least new line at which a chain of that length ends
    lengths = []
    for _, new_line in pairs:
        length = bisect_left(tails, new_line)
        tails[length : length + 1] = [new_line]
        lengths.append(length)
    chain: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(tails) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]


def _between(pins: list[tuple[int, int]], block: Block) -> Iterator[Block]:
    old_start, new_start = block.old.start, block.new.start
    for old_line, new_line in [*pins, (block.old.stop, block.new.stop)]:
        if old_line > old_start or new_line > new_start:
            yield Block(range(old_start, old_line), range(new_start, new_line))
        old_start, new_start = old_line + 1, new_line + 1


def hunks(blocks: Sequence[Block], old_length: int) -> Iterator[list[tuple[Block, bool]]]:
    """Runs of nearby blocks with the lines around them, each with whether it is a change."""
    runs: list[list[Block]] = []
    for block in blocks:
        if runs and block.old.start - runs[-1][-1].old.stop <= 2 * CONTEXT:
            runs[-1].append(block)
        else:
            runs.append([block])
    for run in runs:
        lead = min(CONTEXT, run[0].old.start)
        old_at, new_at = run[0].old.start - lead, run[0].new.start - lead
        hunk = []
        for block in run:
            hunk += [
                (Block(range(old_at, block.old.start), range(new_at, block.new.start)), False),
                (block, True),
            ]
            old_at, new_at = block.old.stop, block.new.stop
        trail = min(CONTEXT, old_length - old_at)
        yield [*hunk, (Block(range(old_at, old_at + trail), range(new_at, new_at + trail)), False)]
