"""Estimates what a unit's installed headers cost to parse, and adds those that they are known to include."""

from __future__ import annotations

import os
import re
from functools import cache
from typing import NamedTuple

from astport.analysis.resolver import Reach
from astport.model.closure import reachable
from astport.target.behaviour import BEHAVIOUR

_DATA = BEHAVIOUR["precompiled"]
_THRUST = {f"thrust/{name}.h": _DATA["thrust"] for name in _DATA["thrust"]["names"]}
_TABLES = {"c++": _DATA["host"], "cuda": _DATA["host"] | _DATA["cuda"] | _THRUST}
_IN_THE_PRELUDE = frozenset(
    {"cuda_runtime.h", "cuda_runtime_api.h", "device_launch_parameters.h", "cmath", "math.h"}
)
_LIBRARY = re.compile(r"(cu|nccl|mma|Python)\w*\.h|(?!sys/).*/.*")
_OF_C = re.compile(r".*\..*|c(std\w+|assert|ctype|errno|float|inttypes|limits|signal|string|time)")

# Each header, with the macros that its unit has defined before it.
Headers = dict[str, frozenset[bytes]]


class _Entry(NamedTuple):
    ms: int
    includes: tuple[str, ...] = ()


def cost_of(header: str, language: str) -> int:
    """In milliseconds, without the headers that it is known to include."""
    return _entry(header, language).ms


def has_costly_conditions(reach: Reach, language: str) -> bool:
    """Whether a unit includes under a condition a header that may be worth precompiling."""
    names = {os.fsdecode(mention.name) for mention, _ in reach.outside} - reach.always.keys()
    costs = (cost_of(each, language) for name in names for each in _with_included(name, language))
    return any(cost >= _DATA["defaults"]["standard"] for cost in costs)


def headers_to_share(included: Headers, language: str) -> Headers:
    """The installed headers that a unit is sure to include, each after those that it leads to."""
    found: Headers = {}
    for header, earlier in included.items():
        for each in _with_included(header, language):
            found.setdefault(each, earlier)
    return found


@cache
def _with_included(header: str, language: str) -> list[str]:
    headers = reachable([header], lambda each: _entry(each, language).includes)[::-1]
    return [each for each in headers if language != "cuda" or each not in _IN_THE_PRELUDE]


@cache
def _entry(header: str, language: str) -> _Entry:
    table = _TABLES.get(language, {})
    if listed := table.get(header) or table.get(f"{header.partition('/')[0]}/*"):
        return _Entry(listed["ms"], tuple(listed.get("includes", ())))
    kind = "library" if _LIBRARY.fullmatch(header) else "c" if _OF_C.fullmatch(header) else "standard"
    return _Entry(_DATA["defaults"][kind])
