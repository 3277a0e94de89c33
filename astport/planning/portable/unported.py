"""What the installed libraries of a HIP build hold. astport does not port them, yet an alias reaches them."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from astport.analysis.session import Session
from astport.analysis.units import Unit
from astport.model import display
from astport.target.behaviour import BEHAVIOUR
from astport.target.catalog import Catalog

_SYSTEM_HEADER = re.compile(BEHAVIOUR["portable"]["system-headers"])
_WORD = re.compile(rb"\w+")
_MACRO = re.compile(rb"#\s*define\s+(\w+)\(")
_INCLUDE = re.compile(rb'#\s*include\s*[<"]([^">\n]+)')


class Libraries(NamedTuple):
    words: set[bytes]
    macros: set[bytes]  # those that take arguments
    includes: set[str]


def libraries_of(session: Session, units: Collection[Unit]) -> Libraries:
    """Of the installed headers that the units read, but for the system's and the toolkit's."""
    found = Libraries(set(), set(), set())
    for path in _library_headers(session, units):
        text = Path(path).read_bytes()
        found.words.update(_WORD.findall(text))
        found.macros.update(_MACRO.findall(text))
        found.includes.update(map(display, _INCLUDE.findall(text)))
    return found


def _library_headers(session: Session, units: Collection[Unit]) -> set[str]:
    catalog = session.target.catalog
    places = {place for unit in units for place in _library_folders(catalog, unit)}
    if not places:
        return set()
    shared = (session.cache.load(key) for key in {unit.analysis.shared_stamps for unit in units} if key)
    stamps = set().union(*filter(None, shared), *(unit.analysis.stamps for unit in units))
    return {
        path
        for path, _, _ in stamps
        if any(place in path and not catalog.header(path.partition(place)[2]) for place in places)
        and os.path.isfile(path)  # a header that was looked for in vain has a stamp too
    }


def _library_folders(catalog: Catalog, unit: Unit) -> Iterator[str]:
    """The include folder of each library. Of one among the system's headers, its own folder's name."""
    for mention, found in unit.reach.outside:
        name = display(mention.name)
        name = os.path.basename(name) if os.path.isabs(name) else name  # as it is where a macro gives it
        if mention.is_for_nvidia or catalog.header(name) or (not found and _SYSTEM_HEADER.fullmatch(name)):
            continue
        yield found.removesuffix(name) if found else f"/{name.partition('/')[0]}/"
        # One library may include another.
        yield from (f"{each.path}/" for each in unit.command.include_dirs)
