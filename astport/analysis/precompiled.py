"""Chooses the precompiled headers, by what the units really share.

They form a tree: each adds some headers to its parent. A unit uses one only if it reads all of those
headers anyway, so precompiling shows it nothing new.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from astport.analysis.header_costs import Headers, cost_of
from astport.analysis.units import Unit

# In a longer chain clang merges the tables of names for each unit, and so loads every declaration.
_LONGEST_CHAIN = 4
_TO_PRECOMPILE = 1.3  # as a multiple of the time to parse
_FOR_EACH_FILE_MS = 20
_HEAVY_MS = 300
# With so few units the user is likely in an edit loop, where even an unshared header pays next time.
_FEW_UNITS, _RUNS_OF_FEW_UNITS = 3, 10


@dataclass(eq=False)
class Share:
    headers: tuple[str, ...] = ()
    units: list[Unit] = field(default_factory=list)  # those that use this one and none of its children
    children: list[Share] = field(default_factory=list)

    def all_units(self) -> Iterator[Unit]:
        yield from self.units
        for child in self.children:
            yield from child.all_units()


def share_headers(
    headers: Mapping[Unit, Headers], language: str, alone: Sequence[str] = (), *, project_size: int
) -> Share:
    """The tree for units and their headers. The root adds none, and in CUDA stands for the prelude.

    Each header of `alone` is precompiled by itself, so that other runs and projects find it in the cache.
    """
    tree = _Tree(headers, language, _RUNS_OF_FEW_UNITS if project_size <= _FEW_UNITS else 1)
    room = _LONGEST_CHAIN - (language == "cuda")
    units, fixed = list(headers), []
    for header in alone:
        if users := [unit for unit in units if header in headers[unit]]:
            units = [unit for unit in units if header not in headers[unit]]
            fixed.append(tree.pruned(tree.grown((header,), users, frozenset()), room - 1))
    root = tree.pruned(tree.grown((), units, frozenset()), room)
    root.children[:0] = fixed
    return root


class _Tree:
    def __init__(self, headers: Mapping[Unit, Headers], language: str, runs: int) -> None:
        self._headers, self._language, self._runs = headers, language, runs
        self._cheapest = cache(self._find_cheapest)

    def grown(self, added: tuple[str, ...], units: list[Unit], earlier: frozenset[str]) -> Share:
        """A share whose units are split, again and again, by the header whose sharing saves most."""
        share, given = Share(added), earlier.union(added)
        counts = self._counts(units, given)
        while pivot := self._pivot(counts):
            users = [unit for unit in units if pivot in self._headers[unit]]
            units = [unit for unit in units if pivot not in self._headers[unit]]
            theirs = self._counts(users, given)
            counts -= theirs
            common = tuple(header for header in self._headers[users[0]] if theirs[header] == len(users))
            share.children.append(self.grown(common, users, given))
        share.units = units
        return share

    def _counts(self, units: Sequence[Unit], given: frozenset[str]) -> Counter[str]:
        return Counter(header for unit in units for header in self._headers[unit] if header not in given)

    def _pivot(self, counts: Counter[str]) -> str | None:
        """Heavy headers come first, so that they are precompiled once."""

        def rank(header: str) -> tuple[int, float]:
            cost = cost_of(header, self._language)
            saving = (counts[header] * self._runs - _TO_PRECOMPILE) * cost - _FOR_EACH_FILE_MS
            return counts[header] if cost >= _HEAVY_MS and saving > 0 else 0, saving

        best = max(sorted(counts), key=rank, default=None)
        return best if best and rank(best)[1] > 0 else None

    def pruned(self, share: Share, room: int) -> Share:
        """A share with only those below it that pay, in chains of at most `room`."""
        return self._below(share, (), room, share.headers)[1]

    def _below(
        self, share: Share, unshared: tuple[str, ...], room: int, added: tuple[str, ...] = ()
    ) -> tuple[float, Share]:
        """The cost of a share's units, if `unshared` are the headers that nothing above them precompiles."""
        cost, kept = self._cost(unshared) * len(share.units) * self._runs, Share(added, [*share.units])
        for child in share.children:
            price, below = self._cheapest(child, (*unshared, *child.headers), room)
            cost += price
            kept.units += below.units
            kept.children += below.children
        return cost, kept

    def _find_cheapest(self, share: Share, unshared: tuple[str, ...], room: int) -> tuple[float, Share]:
        """The cost and what a share adds to its parent: itself if it is precompiled, else what it holds."""
        without = self._below(share, unshared, room)
        if not room:
            return without
        cost, precompiled = self._below(share, (), room - 1, unshared)
        cost += self._cost(unshared) * _TO_PRECOMPILE + _FOR_EACH_FILE_MS
        return (cost, Share(children=[precompiled])) if cost < without[0] else without

    def _cost(self, headers: Sequence[str]) -> float:
        return sum(cost_of(header, self._language) for header in headers)
