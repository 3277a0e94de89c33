"""Where a parse looks for headers, beyond the places that the resolver tries. A new file there matters."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

SYSTEM_FOLDERS = ("/usr/local/include", "/usr/include")

_NAME = rb'([<"])([^<>"\n\0]+)[>"]'
_INCLUDED = re.compile(rb"include(?:_next)?[ \t(]*" + _NAME)  # which __has_include matches too
_TESTED = re.compile(rb"__has_include(?:_next)?\s*\(\s*(?:" + _NAME + rb")?")
_DEFINED = re.compile(rb"(?:define[ \t]+\w+[ \t]+|-D\w+=)" + _NAME)
# No project stands in for the internals of these.
_OF_THE_COMPILER = re.compile(r"/include/(?:c\+\+|[\w-]+-linux-\w+)/|/lib/clang/")


class Lookups(NamedTuple):
    """Libraries name thousands of headers, so each folder is listed once, and not tried for each of them."""

    folders: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    found: frozenset[str] = frozenset()


def look_up(
    folders: Iterable[str], names: Iterable[str], listing: Callable[[str], frozenset[str]]
) -> Lookups:
    names = frozenset(names)
    folders, found = frozenset(folders if names else ()), set[str]()
    for subfolder, files in _by_subfolder(names).items():
        first = subfolder.partition("/")[0]
        for place in (f"{each}/{subfolder}" for each in folders if not first or first in listing(each)):
            # A name with no suffix may be a folder's, as `random` is.
            paths = ((place + name, "." in name) for name in files & listing(place))
            found.update(path for path, has_suffix in paths if has_suffix or os.path.isfile(path))
    return Lookups(folders, names, frozenset(found))


@lru_cache(16)  # most units of a run seek the same names
def _by_subfolder(names: frozenset[str]) -> dict[str, set[str]]:
    found = defaultdict(set)
    for name in names:
        subfolder, slash, file = name.rpartition("/")
        found[subfolder + slash].add(file)
    return found


def listing(folder: str) -> frozenset[str]:
    with suppress(OSError):
        return frozenset((*os.listdir(folder), ".", ".."))
    return frozenset()


def included_names(text: bytes) -> Iterator[tuple[str, bool, int]]:
    """Each header that a text names, in any branch; whether in quotes; and the offset."""
    return ((os.fsdecode(found[2]), found[1] == b'"', found.start()) for found in _INCLUDED.finditer(text))


def sought_by_libraries(headers: Iterable[str], toolkit_folders: tuple[str, ...]) -> frozenset[str]:
    """The names that installed headers leave to the include path."""
    own = (
        path for path in headers if not path.startswith(toolkit_folders) and not _OF_THE_COMPILER.search(path)
    )
    return frozenset().union(*map(_sought_by, own))


@cache  # in a worker, which lives for one run
def _sought_by(path: str) -> frozenset[str]:
    with suppress(OSError):
        names, folder = included_names(Path(path).read_bytes()), os.path.dirname(path)
        return frozenset(
            name for name, is_quoted, _ in names if not (is_quoted and os.path.isfile(f"{folder}/{name}"))
        )
    return frozenset()


def tested_names(text: bytes, definitions: Iterable[bytes]) -> set[str]:
    """The headers that `__has_include` tests. Where a macro names one, any that `definitions` name."""
    names = {name for _, name in _TESTED.findall(text)}
    if b"" in names:
        names.update(name for each in definitions for _, name in _DEFINED.findall(each))
    return set(map(os.fsdecode, names - {b""}))


def possible_names(header: str, folders: Iterable[str]) -> set[str]:
    """How a macro may have named a header that was found in one of these folders, or among the system's."""
    inside = (header.removeprefix(f"{folder}/") for folder in folders if header.startswith(f"{folder}/"))
    return {os.path.basename(header), "/".join(header.split("/")[-2:]), *inside}
