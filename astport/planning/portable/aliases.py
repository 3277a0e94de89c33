"""Chooses the renames that hold everywhere in a project, and so can be macros."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from astport.model import Fix, display
from astport.passes.spellings import Rename, Spellings
from astport.target.behaviour import BEHAVIOUR
from astport.target.catalog import Catalog, Kind

_WORD = re.compile(rb"\w+")
_NVCC_MACROS: dict[str, list[str]] = BEHAVIOUR["guards"]["macros"]


class Alias(NamedTuple):
    """A macro that gives HIP one of CUDA's names."""

    word: bytes
    library: str
    value: bytes | None  # None if the project only tests whether it is defined
    condition: bytes | None  # the macro that stands for it in such a test
    takes_arguments: bool = False

    def covers(self, rename: Rename) -> bool:
        return rename.target == (self.condition if rename.is_tested else self.value)


def choose_aliases(
    files: Sequence[tuple[Spellings, Sequence[Fix]]], catalog: Catalog, shunned: Collection[bytes]
) -> dict[bytes, Alias]:
    """By word. None of them captures a name that stays, or one that an edit or another alias writes."""
    renames: defaultdict[bytes, set[Rename]] = defaultdict(set)
    kept: defaultdict[bytes, bool] = defaultdict(bool)
    for spellings, _ in files:
        for rename in spellings.renames.values():
            renames[rename.word].add(rename)
        for word, is_called in spellings.kept.items():
            kept[word] |= is_called
    candidates = (_alias(word, renames[word], catalog) for word in sorted(renames.keys() - shunned))
    aliases = {
        each.word: each
        for each in filter(None, candidates)
        if each.word not in kept or (each.takes_arguments and not kept[each.word])
    }
    # Each round drops an alias, whose sites then write its value themselves.
    while captured := aliases.keys() & _written_words(files, aliases):
        aliases = {word: each for word, each in aliases.items() if word not in captured}
    return aliases


def is_aliased(fix: Fix, spellings: Spellings, aliases: Mapping[bytes, Alias]) -> bool:
    rename = spellings.renames.get(fix.edits[0]) if len(fix.edits) == 1 else None
    return rename is not None and rename.word in aliases and aliases[rename.word].covers(rename)


def _alias(word: bytes, renames: Collection[Rename], catalog: Catalog) -> Alias | None:
    if known := _NVCC_MACROS.get(display(word)):
        alias = Alias(word, "nvcc", value=known[1].encode(), condition=known[0].encode())
        return alias if any(map(alias.covers, renames)) else None
    symbol = catalog.get(display(word))
    if symbol is None:
        return None
    usual = (symbol.hip_name or "").encode()
    values = {each.target for each in renames if not each.is_tested}
    tests = {each.target for each in renames if each.is_tested}
    if symbol.kind is Kind.GUARD:
        return Alias(word, symbol.library, None, usual) if usual in tests else None
    if tests and symbol.kind is not Kind.MACRO:
        return None  # the test is false for nvcc, and a macro would make it true
    value = usual if usual in values else min(values, default=None)
    # A name such as `__any` is also a variable in the standard library.
    takes_arguments = b"::" in (value or b"") and all(each.is_called for each in renames)
    return Alias(word, symbol.library, value, min(tests, default=None), takes_arguments)


def _written_words(
    files: Iterable[tuple[Spellings, Sequence[Fix]]], aliases: Mapping[bytes, Alias]
) -> set[bytes]:
    edits = (
        edit
        for spellings, fixes in files
        for fix in fixes
        if not is_aliased(fix, spellings, aliases)
        for edit in fix.edits
    )
    written = {word for text in {edit.text for edit in edits} for word in _WORD.findall(text)}
    # A macro is not expanded again inside itself.
    return written.union(
        word for each in aliases.values() for word in _WORD.findall(each.value or b"") if word != each.word
    )
