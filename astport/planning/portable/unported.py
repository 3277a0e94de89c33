"""The words of the code that a HIP build reads and astport does not port, which an alias would reach too."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from astport.analysis.session import Session
from astport.analysis.units import Unit
from astport.model import display
from astport.target.behaviour import BEHAVIOUR
from astport.target.catalog import Catalog

_SYSTEM_HEADER = re.compile(BEHAVIOUR["portable"]["system-headers"])
_WORD = re.compile(rb"\w+")


def library_words(session: Session, units: Collection[Unit]) -> set[bytes]:
    """Those of the installed headers that the units read, but for the system's and the toolkit's."""
    catalog = session.target.catalog
    places = {place for unit in units for place in _library_folders(catalog, unit)}
    if not places:
        return set()
    shared = (session.cache.load(key) for key in {unit.analysis.shared_stamps for unit in units} if key)
    stamps = set().union(*filter(None, shared), *(unit.analysis.stamps for unit in units))
    words: set[bytes] = set()
    for path, _, _ in stamps:
        if any(place in path and not catalog.header(path.partition(place)[2]) for place in places):
            words.update(_WORD.findall(Path(path).read_bytes()))
    return words


def _library_folders(catalog: Catalog, unit: Unit) -> Iterator[str]:
    """The include folder of each library. Of one among the system's headers, its own folder's name."""
    for mention, found in unit.reach.outside:
        name = display(mention.name)
        if mention.is_for_nvidia or catalog.header(name):
            continue
        if found:
            yield found.removesuffix(name)
        elif not _SYSTEM_HEADER.fullmatch(name):
            yield f"/{name.partition('/')[0]}/"
