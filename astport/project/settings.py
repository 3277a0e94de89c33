"""Gathers, for each file, what the units that reach it say about it."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from astport.includes.layout import Layout
from astport.project.scan import Scan, Scans
from astport.project.units import Unit
from astport.project.workshop import Workshop
from astport.semantics.macros import Macros, Pattern, fill, paste_chains, pattern_of
from astport.semantics.setting import Definition, Setting
from astport.syntax import Source
from astport.toolchain import wheel_toolkit

# Only pastes that begin so can give a catalogued name, but for those whose argument does.
_CUDA_PREFIXES = (b"cu", b"CU", b"nv", b"NV", b"nccl", b"NCCL", b"__")


def native_units(workshop: Workshop, units: Sequence[Unit], scans: Scans) -> set[Unit]:
    """The units whose warps have the hardware's width. Host code follows, if all device code agrees."""
    if workshop.options.warp:
        return set(units if workshop.options.warp == "native" else ())
    native = {unit for unit in units if any(scans[path].assumes_native_warp for path in unit.reach.ported)}
    on_device = {unit for unit in units if unit.command.language == "cuda"}
    return set(units) if on_device and on_device <= native else native


class Settings:
    def __init__(self, workshop: Workshop, units: Sequence[Unit], scans: Scans, layout: Layout) -> None:
        self._workshop = workshop
        self._scans = scans
        self._layout = layout
        self.users: defaultdict[str, list[Unit]] = defaultdict(list)  # of each file that is to be ported
        self.fragments: defaultdict[str, set[str]] = defaultdict(set)  # by includer
        self._project_includes: defaultdict[str, set[bytes]] = defaultdict(set)
        self.native = native_units(workshop, units, scans)
        self._pasted_in = cache(self._read_pastes)
        edges = {edge for unit in units for edge in unit.reach.edges}
        for unit in units:
            for path in unit.reach.ported if unit.command.language != "hip" else ():
                self.users[path].append(unit)
        for edge in edges:
            self._project_includes[edge.includer].add(edge.mention.name)
        self._nested = {edge.header for edge in edges if edge.mention.is_nested}
        while more := {edge.header for edge in edges if edge.includer in self._nested} - self._nested:
            self._nested |= more
        for edge in edges:
            if edge.header in self._nested:
                self.fragments[edge.includer].add(edge.header)

    def is_fragment(self, path: str) -> bool:
        return path in self._nested

    def of(self, path: str, inherited_needs: Iterable[str]) -> Setting:
        units, scan = self.users[path], self._scans[path]
        neighbours = {other: self._scans[other] for unit in units for other in unit.reach.files}
        scans = list(neighbours.values())
        guards = self._guards(scan.words, neighbours)
        # What the project declares under a name that is about to be given tells of a collision.
        rivals = self._workshop.profile.rivals
        coming = frozenset(guards.values()).union(*(rivals[word] for word in rivals.keys() & scan.words))
        macros = _macros_behind(scan.words | coming, scans)
        words = scan.words.union(*(definition.body for definition in macros))
        pasted = self._pasted(macros, neighbours)
        known = words.union(coming, *(names for _, names in pasted))
        cuda_units = [unit for unit in units if unit.command.language == "cuda"]
        output_folder = os.path.dirname(self._layout.copy_of(path))
        return Setting(
            is_unit=any(unit.source == path for unit in units),
            languages=_sorted(unit.command.language for unit in units),
            sms=_sorted(unit.command.sm for unit in cuda_units or units),
            cuda_version=max(unit.cuda_version for unit in units) or wheel_toolkit().version,
            has_driver_header=any(unit.has_driver_header for unit in units)
            or any(mention.name == b"cuda.h" for unit in units for mention, _ in unit.reach.outside),
            warp_modes=_sorted("native" if unit in self.native else "32" for unit in units),
            needs_runtime=any(
                path in (unit.source, *map(str, unit.command.forced_includes))
                for unit in cuda_units
                if not unit.command.is_loose
            ),
            is_fragment=self.is_fragment(path),
            inherited_needs=_sorted(inherited_needs),
            compat_folder=os.path.relpath(self._layout.compat_folder(path), output_folder),
            project_includes=_sorted(self._project_includes[path]),
            macros=macros,
            namespace_aliases=_sorted(
                pair for each in scans for pair in each.namespace_aliases.items() if pair[0] in words
            ),
            kernels=_sorted(kernel for each in scans for kernel in each.kernels if kernel[0] in scan.words),
            declared=_sorted(
                each
                for unit in units
                for each in unit.declared
                if each[0].rpartition("::")[2].encode() in known
            ),
            declared_by_tokens=_sorted(word for each in scans for word in each.declared & words),
            guards=_sorted(guards.items()),
            supplied_on_amd=_sorted(word for each in scans for word in each.supplied_on_amd & words),
            pasted=pasted,
        )

    def _guards(self, words: frozenset[bytes], neighbours: dict[str, Scan]) -> dict[bytes, bytes]:
        """The include guards among these words that follow their files' new names."""
        naming = self._layout.naming
        if not naming or not naming.guards:
            return {}
        guards = {
            scan.guard: naming.guard_of(path, scan.guard)
            for path, scan in neighbours.items()
            if scan.guard in words and path in self.users and self._layout.holds(path)
        }
        return {old: new for old, new in guards.items() if old != new}

    def _pasted(
        self, macros: Sequence[Definition], neighbours: dict[str, Scan]
    ) -> tuple[tuple[Pattern, tuple[bytes, ...]], ...]:
        """What the whole neighbourhood pastes with this file's macros, so that all its files agree."""
        pasted: dict[Pattern, set[bytes]] = {}
        pasters = set()
        for macro in macros:
            for chain in paste_chains(macro.body) if b"##" in macro.body else ():
                pattern = pattern_of((macro.body[position] for position in chain), macro.parameters)
                pasted[pattern] = set()
                if pattern[0].startswith(_CUDA_PREFIXES):
                    pasters.add(macro.name)
        if pasters:
            # A definition and its uses must come to one spelling, whichever units reach them.
            everyone = tuple(
                sorted(
                    {
                        definition
                        for scan in self._scans.values()
                        for each in scan.macros.values()
                        for definition in each
                    },
                    key=repr,
                )
            )
            for pattern, name in self._pasted_in(frozenset(pasters), everyone):
                if pattern in pasted:
                    pasted[pattern].add(name)
        return _sorted((pattern, _sorted(names)) for pattern, names in pasted.items())

    def _read_pastes(
        self, pasters: frozenset[bytes], definitions: tuple[Definition, ...]
    ) -> set[tuple[Pattern, bytes]]:
        macros = Macros(definitions)
        users = pasters | macros.holding(*pasters)
        found = set()
        for path, scan in self._scans.items():
            if not users.isdisjoint(scan.words):
                source = Source(Path(path), self._workshop.snapshot.read(path) or b"")
                found |= {
                    (paste.pattern, fill(paste.pattern, (source.words[token] for token in paste.fillers)))
                    for paste in macros.pastes(source)
                }
        return found


def _macros_behind(words: frozenset[bytes], scans: Sequence[Scan]) -> tuple[Definition, ...]:
    found: set[Definition] = set()
    seen: set[bytes] = set()
    wanted = set(words)
    while wanted:
        seen |= wanted
        more = {each for scan in scans for name in scan.macros.keys() & wanted for each in scan.macros[name]}
        found |= more
        wanted = {word for definition in more for word in definition.body} - seen
    return tuple(
        sorted(found, key=lambda each: (each.name, each.parameters or (), each.body, each.parameters is None))
    )


def _sorted(items: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(sorted(set(items)))
