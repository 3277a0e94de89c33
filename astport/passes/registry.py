"""The passes in their order, and the nodes that they need."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from astport.model.errors import InputError
from astport.model.options import Options
from astport.passes.assembly import ptx
from astport.passes.base import Pass, Token, last_words
from astport.passes.device import attributes, capability, hazards, intrinsics, matrix, meetings, warp
from astport.passes.language import clashes, diagnostics, dialect, overloads, vectors
from astport.passes.launches import casts, dim3, launch, limits
from astport.passes.libraries import (
    addresses,
    calls,
    cub,
    dnn,
    enumerators,
    features,
    libcudacxx,
    random,
    signatures,
    statuses,
    strings,
    symbols,
    textures,
)
from astport.passes.naming import names, profile
from astport.passes.preprocessor import guards, includes, pastes
from astport.target.target import Target

PASSES: tuple[Pass, ...] = tuple(
    module.PASS
    for module in (
        profile,
        guards,
        limits,
        launch,
        dim3,
        casts,
        pastes,
        strings,
        features,
        textures,
        capability,
        meetings,
        hazards,
        warp,
        ptx,
        matrix,
        attributes,
        intrinsics,
        cub,
        random,
        libcudacxx,
        calls,
        symbols,
        enumerators,
        statuses,
        dnn,
        signatures,
        addresses,
        overloads,
        clashes,
        vectors,
        dialect,
        names,
        includes,
        diagnostics,
    )
)


class Interests(NamedTuple):
    watched: frozenset[bytes]  # the words and operators that get a node which passes can visit
    sites: frozenset[bytes]  # a host statement is walked only if it has one of these
    walks_all: frozenset[bytes]  # unless its unit has one of these
    walks_constants: frozenset[bytes]  # or has one of these, and `constexpr`
    follows_values: frozenset[bytes]  # the token parser reads all of a file that has one of these
    handle_words: frozenset[bytes]  # arguments are followed through wrappers in a unit that has one of these
    walks_every_unit: bool = False

    def walks_whole(self, files: Sequence[frozenset[bytes]]) -> bool:
        """Whether every statement is walked in a unit whose files have these words."""
        if self.walks_every_unit or not all(map(self.walks_all.isdisjoint, files)):
            return True
        has_constants = any(b"constexpr" in words for words in files)
        return has_constants and not all(map(self.walks_constants.isdisjoint, files))


def interests(target: Target) -> Interests:
    visitors = [each for one in PASSES for each in one.visitors if each.names and each.kind is not Token]
    words = [
        (each, {*map(str.encode, last_words(frozenset(each.names(target))))})
        for each in visitors
        if each.names
    ]
    given = target.catalog.active_names | target.profile.watched
    walks_all = {each.name: frozenset(map(str.encode, each.walks_all_for(target))) for each in PASSES}
    return Interests(
        given.union(*(names for _, names in words)),
        given.union(*(names for each, names in words if each.is_site), (b"operator",)),
        frozenset[bytes]().union(*walks_all.values()),
        frozenset(word.encode() for each in PASSES for word in each.walks_constants_for(target)),
        frozenset(word.encode() for each in PASSES for word in each.follows_values_for),
        walks_all[addresses.PASS.name],
    )


def chosen_passes(options: Options) -> list[Pass]:
    known = [each.name for each in PASSES]
    if unknown := [name for name in (*options.select, *options.skip) if name not in known]:
        raise InputError(
            f"there is no pass named {', '.join(unknown)}: choose from {', '.join(sorted(known))}"
        )
    return [
        each for each in PASSES if each.name in (options.select or known) and each.name not in options.skip
    ]
