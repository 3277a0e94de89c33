"""Gathers, for each file, what the units that reach it say about it."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from astport.analysis.own_port import HipSurvey
from astport.analysis.requests import macro_name
from astport.analysis.scan import Scan, Scans
from astport.analysis.session import Session
from astport.analysis.units import Unit, newest_cuda
from astport.model import display
from astport.model.closure import reachable
from astport.planning.layout import Layout
from astport.semantics.macros import Macros
from astport.semantics.pastes import Piece, pastes_in, respell
from astport.semantics.setting import Definition, Setting
from astport.text import Source


def native_units(session: Session, units: Sequence[Unit], scans: Scans) -> set[Unit]:
    """The units whose warps have the hardware's width. Host code follows, if all device code agrees."""
    if session.options.warp:
        return set(units if session.options.warp == "native" else ())
    native = {unit for unit in units if any(scans[path].assumes_native_warp for path in unit.reach.ported)}
    on_device = {unit for unit in units if unit.command.language == "cuda"}
    return set(units) if on_device and on_device <= native else native


class FileSettings:
    def __init__(
        self, session: Session, units: Sequence[Unit], scans: Scans, layout: Layout, survey: HipSurvey
    ) -> None:
        self._survey = survey
        self._session = session
        self._units = units
        self._scans = scans
        self._layout = layout
        self.users: defaultdict[str, list[Unit]] = defaultdict(list)  # of each file that is to be ported
        self.fragments: defaultdict[str, set[str]] = defaultdict(set)  # by includer
        self._project_includes: defaultdict[str, set[bytes]] = defaultdict(set)
        self.native = native_units(session, units, scans)
        edges = {edge for unit in units for edge in unit.reach.edges}
        for unit in units:
            for path in unit.reach.ported if unit.command.language != "hip" else ():
                self.users[path].append(unit)
        headers_of = defaultdict(list)
        for edge in edges:
            self._project_includes[edge.includer].add(edge.mention.name)
            headers_of[edge.includer].append(edge.header)
        in_braces = (edge.header for edge in edges if edge.mention.is_nested)
        self._nested = set(reachable(in_braces, headers_of.__getitem__))
        for edge in edges:
            if edge.header in self._nested:
                self.fragments[edge.includer].add(edge.header)

    def is_fragment(self, path: str) -> bool:
        return path in self._nested

    def of(self, path: str, inherited_needs: Iterable[str]) -> Setting:
        units, scan = self.users[path], self._scans[path]
        reached = dict.fromkeys(chain.from_iterable(unit.reach.files for unit in units))
        neighbours = {other: self._scans[other] for other in reached}
        scans = list(neighbours.values())
        guards = self._guards(scan.words, neighbours)
        # What the project declares under a name that is about to be given tells of a collision.
        rivals = self._session.profile.rivals
        coming = frozenset(guards.values()).union(*(rivals[word] for word in rivals.keys() & scan.words))
        macros = _macros_behind(scan.words | coming, scans)
        words = scan.words.union(*(definition.body for definition in macros))
        names = {definition.name for definition in macros}
        pastes_cuda = any(not names.isdisjoint(each.pasters) for each in scans)
        pasted = (
            _sorted(each for each in self._pasted.items() if each[0].macro in names) if pastes_cuda else ()
        )
        cuda_units = [unit for unit in units if unit.command.language == "cuda"]
        output_folder = os.path.dirname(self._layout.copy_of(path))
        return Setting(
            is_unit=any(unit.source == path for unit in units),
            languages=_sorted(unit.command.language for unit in units),
            sms=_sorted(unit.command.sm for unit in cuda_units or units),
            cuda_version=newest_cuda(units),
            has_driver_header=any(unit.has_driver_header for unit in units)
            or any(mention.name == b"cuda.h" for unit in units for mention, _ in unit.reach.outside),
            warp_modes=_sorted("native" if unit in self.native else "32" for unit in units),
            needs_runtime=any(
                path in (unit.source, *map(str, unit.command.forced_includes))
                for unit in cuda_units
                if not unit.command.is_loose
            ),
            is_built_as_hip=path in self._survey.built_as_hip,
            premises=self._scans.premises[path],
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
                if each[0].rpartition("::")[2].encode() in words or pastes_cuda
            ),
            declared_by_tokens=_sorted(word for each in scans for word in each.declared & words),
            undefined_on_amd=_undefined_on_amd(scan.words, scans, units),
            guards=_sorted(guards.items()),
            supplied_on_amd=_sorted(
                word
                for other in neighbours.keys() - self._survey.idle_shims
                for word in neighbours[other].supplied_on_amd & words
            ),
            runtime_overloads=_sorted(
                function
                for each in (scans if b"CUresult" in scan.words else ())
                for function in each.runtime_overloads
                if function[0] in scan.words
            ),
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

    @cached_property
    def _pasted(self) -> Mapping[Piece, bytes]:
        """A macro and its uses must come to one spelling, so this looks at the whole project."""
        scans, catalog = self._scans, self._session.target.catalog
        pasters = {name for scan in scans.values() for name in scan.pasters}
        macros = Macros(_in_order(each for scan in scans.values() for each in chain(*scan.macros.values())))
        users = pasters | macros.holding(*pasters)
        read = self._session.snapshot.read
        sources = (Source(Path(path), read(path) or b"") for path in scans if users & scans[path].words)
        own = {name for unit in self._units for name, is_global in unit.declared if is_global}
        return respell(
            (paste for source in sources for paste in pastes_in(source, macros)),
            (definition for name in pasters for definition in macros.by_name[name]),
            catalog,
            lambda name: None if display(name) in own else catalog.get(display(name)),
        )


def _undefined_on_amd(
    words: frozenset[bytes], scans: Sequence[Scan], units: Sequence[Unit]
) -> tuple[bytes, ...]:
    found = {name for scan in scans for name in scan.nvidia_macros & words}
    if found:
        found -= {name for scan in scans for name in scan.macros.keys() - scan.nvidia_macros}
        found -= {macro_name(flag) for unit in units for flag in unit.command.macros}
    return _sorted(found)


def _macros_behind(words: frozenset[bytes], scans: Sequence[Scan]) -> tuple[Definition, ...]:
    found: set[Definition] = set()
    seen: set[bytes] = set()
    wanted = set(words)
    while wanted:
        seen |= wanted
        more = {each for scan in scans for name in scan.macros.keys() & wanted for each in scan.macros[name]}
        found |= more
        wanted = {word for definition in more for word in definition.body} - seen
    return _in_order(found)


def _in_order(definitions: Iterable[Definition]) -> tuple[Definition, ...]:
    """Each once, and in the same order in every run."""

    def key(each: Definition) -> tuple[Any, ...]:
        return each.name, each.parameters or (), each.body, each.parameters is None

    return tuple(sorted(set(definitions), key=key))


def _sorted(items: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(sorted(set(items)))
