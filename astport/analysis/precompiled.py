"""Chooses the precompiled headers, by what the units really share.

They form a tree: each adds some headers to its parent. A unit uses one only if it includes all of
those headers itself, whatever its flags, so precompiling shows it nothing new. The exception is a library
whose headers all pull in one heavy core: any of them serves a unit that may include another.
"""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse

from astport.analysis.units import Unit

# How many units must share a header before precompiling it pays. C's headers are too light ever to.
_FOR_A_STANDARD_HEADER = 4
_FOR_A_LIBRARY_HEADER = 2
# With so few units the user is likely in an edit loop, where even an unshared header pays next time.
_FEW_UNITS = 3
# Template libraries take many times as long as the standard headers, so they are shared first.
_TEMPLATE_LIBRARIES = (("cooperative_groups", "cuda/"), ("thrust/", "cub/"))
_WITH_ONE_CORE = ("thrust/", "cooperative_groups")
_LIBRARY = re.compile(r"(cu|nccl|mma|Python)\w*\.h|(?!sys/).*/.*|cooperative_groups\.h")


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
    units: Sequence[Unit], given: frozenset[str], heavy: Sequence[str] = (), *, project_size: int
) -> Share:
    """The root stands for the `given` headers, which the prelude has.

    Each `heavy` header is precompiled by itself, so that other runs and projects find it in the cache.
    """
    root = Share()
    is_eager = project_size <= _FEW_UNITS
    for header in heavy:
        if users := [unit for unit in units if header in unit.reach.always]:
            units = [unit for unit in units if header not in unit.reach.always]
            root.children.append(child := Share((header,)))
            _divide(child, users, given | {header}, is_eager=is_eager)
    _divide(root, list(units), given, is_eager=is_eager)
    return root


def _divide(share: Share, units: list[Unit], given: frozenset[str], *, is_eager: bool) -> None:
    counts = Counter(header for unit in units for header in unit.reach.always if header not in given)
    while True:
        worth = {
            header: count for header, count in counts.items() if count >= _users_needed(header, is_eager)
        }
        if not worth:
            share.units = units
            return
        pivot = max(sorted(worth), key=lambda header: (_weight(header), worth[header]))
        core = next((each for each in _WITH_ONE_CORE if pivot.startswith(each)), None)
        is_first = core and not any(header.startswith(core) for header in given)
        family = os.fsencode(core) if core and is_first else None
        users = [unit for unit in units if pivot in unit.reach.always or _may_include(unit, family)]
        units = list(filterfalse(set(users).__contains__, units))
        theirs = Counter(header for unit in users for header in unit.reach.always if header not in given)
        counts -= theirs
        common = (header for header in users[0].reach.always if theirs[header] == len(users))
        child = Share(tuple(dict.fromkeys((*common, pivot))))
        share.children.append(child)
        _divide(child, users, given.union(child.headers), is_eager=is_eager)


def _may_include(unit: Unit, prefix: bytes | None) -> bool:
    return prefix is not None and any(mention.name.startswith(prefix) for mention, _ in unit.reach.outside)


def _weight(header: str) -> int:
    return sum(rank for rank, names in enumerate(_TEMPLATE_LIBRARIES, 1) if header.startswith(names))


def _users_needed(header: str, is_eager: bool) -> float:
    is_library = _LIBRARY.fullmatch(header)
    is_standard = "." not in header and not header.startswith(
        ("cstd", "cassert", "cmath", "cstring", "cfloat")
    )
    if not (is_library or is_standard):
        return float("inf")
    if is_eager:
        return 1
    return _FOR_A_LIBRARY_HEADER if is_library else _FOR_A_STANDARD_HEADER
