"""Finds what earlier runs wrote and nothing needs now. A run may cover only a part of the project."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from astport.inputs.record import Entry, digest
from astport.model.plan import COMPAT_FOLDER, Verdict
from astport.output.destination import Destination


class Leftover(NamedTuple):
    name: str
    content: bytes | None  # None if it is no longer a file
    keep: bool  # someone has changed it


def leftovers(
    destination: Destination, entries: Mapping[str, Entry], port: Iterable[bytes]
) -> list[Leftover]:
    """`port` holds the texts that this run leaves."""
    unplanned = {name: entry for name, entry in entries.items() if name not in destination.outputs}
    orphans, renamed, spare = [], [], set()
    is_partial = False
    for name, entry in unplanned.items():
        if entry.source == name or name in destination.sources:
            continue  # It is a source itself.
        if entry.source is None:
            spare.add(name)
        elif file := destination.sources.get(entry.source):
            if file.output:
                renamed.append(name)
            elif file.verdict is not Verdict.EXCLUDED:
                spare.add(name)
        elif destination.has_source(entry.source):
            is_partial = True
        else:
            orphans.append(name)

    # Another root gives other names, and a part of a project often has another root.
    found = [
        _leftover(destination, name, entries[name]) for name in orphans + ([] if is_partial else renamed)
    ]
    if spare:
        staying = unplanned.keys() - spare - {leftover.name for leftover in found if not leftover.keep}
        unused = _unmentioned(destination, spare, [*port, *filter(None, map(destination.read, staying))])
        found += (_leftover(destination, name, entries[name]) for name in unused)
    return sorted(found)


def _unmentioned(destination: Destination, names: set[str], texts: list[bytes]) -> set[str]:
    """Those of `names` that the texts cannot include, at any depth."""
    while texts:
        text = b"\n".join(texts)
        mentioned = {name for name in names if any(each in text for each in _spellings(name))}
        names = names - mentioned
        texts = list(filter(None, map(destination.read, mentioned)))
    return names


def _spellings(name: str) -> list[bytes]:
    """How an #include of a file may end. Compat headers in two folders may share their base name."""
    *folders, base = os.fsencode(name).split(b"/")
    is_compat = COMPAT_FOLDER.encode() in folders
    return [b'"%s"' % base, b"%s/%s" % (folders[-1], base)] if is_compat else [base]


def _leftover(destination: Destination, name: str, entry: Entry) -> Leftover:
    if not destination.is_safe(name) or os.path.isdir(destination.path(name)):
        return Leftover(name, None, keep=True)
    content = destination.read(name)
    return Leftover(name, content, keep=content is not None and digest(content) != entry.base)
