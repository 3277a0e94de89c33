"""Gathers, for each file, what the units that reach it say about it."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from astport.analysis.index import Index
from astport.analysis.requests import macro_name
from astport.analysis.scan import Scan
from astport.analysis.session import Session
from astport.analysis.units import Unit, newest_cuda
from astport.model import display
from astport.model.closure import reachable
from astport.model.plan import COMPAT_FOLDER
from astport.passes.context import FileContext, RunTimeFacts
from astport.passes.language.shields import header_words
from astport.passes.pasting import Piece, pastes_in, respell
from astport.planning.included_headers import DriverHeader, adapters_of, lacks_implicit_header
from astport.planning.layout import Layout
from astport.planning.modes import WarpWidths, captures_streams
from astport.planning.texture_mode import choose_texture_mode
from astport.target.behaviour import BEHAVIOUR
from astport.target.catalog.declare import LEGACY_CUBLAS
from astport.target.catalog.spelling import compat_needs
from astport.target.requirements import standard_of
from astport.text import Source
from astport.text.macros import Definition, Macros
from astport.tree.types import Type, TypeKind

_SYMBOL_CALLS = frozenset(map(str.encode, BEHAVIOUR["symbols"]["calls"]))


class FileContexts:
    def __init__(self, session: Session, index: Index, layout: Layout, widths: WarpWidths) -> None:
        self._session, self._index, self._widths = session, index, widths
        self._scans, units, edges = index.scans, index.units, index.edges
        self._layout, self._relative = layout, cache(os.path.relpath)
        self._textures = choose_texture_mode(index, session.target)
        self._captures_streams = captures_streams(index)
        self.users: defaultdict[str, list[Unit]] = defaultdict(list)  # of each file that is to be ported
        self.fragments: defaultdict[str, set[str]] = defaultdict(set)  # by includer
        self._project_includes: defaultdict[str, set[bytes]] = defaultdict(set)
        for unit in units:
            for path in unit.reach.ported if unit.command.language != "hip" else ():
                self.users[path].append(unit)
        self._drivers = DriverHeader(self._scans, self.users)
        self._adapters = {unit: [*adapters_of(unit, self._scans, session.target.catalog)] for unit in units}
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
        return path in self._nested or path in self._index.run_time.embedded

    def of(self, path: str, inherited_needs: Iterable[str]) -> FileContext:
        units, scan = self.users[path], self._scans[path]
        reached = dict.fromkeys(chain.from_iterable(unit.reach.files for unit in units))
        neighbours = {other: self._scans[other] for other in reached}
        scans = list(neighbours.values())
        guards = self._guards(scan.words, neighbours)
        # What the project declares under a name that is about to be given tells of a collision.
        rivals = self._session.profile.rivals
        coming = frozenset(guards.values()).union(*(rivals[word] for word in rivals if word in scan.words))
        macros = _behind(scan.words | coming, [each.macros for each in scans])
        words = scan.words.union(*(definition.body for definition in macros))
        texts = {word.decode("latin-1") for word in words}
        analyses = [unit.analysis for unit in units]
        names = {definition.name for definition in macros}
        pastes_cuda = any(not names.isdisjoint(each.pasters) for each in scans)
        pasted = (
            _sorted(each for each in self._pasted.items() if each[0].macro in names) if pastes_cuda else ()
        )
        cuda_units = [unit for unit in units if unit.command.language == "cuda"]
        is_native = not self._widths.native.isdisjoint(units)
        output_folder = os.path.dirname(self._layout.copy_of(path))
        run_time = self._index.run_time
        # hipRTC has the compat headers in memory. Its adapter takes the `../` from those that a source names.
        is_only_in_hiprtc = path in run_time.embedded or all(
            unit.command.is_run_time and unit.source != path for unit in units
        )
        undefined = _undefined_on_amd(scan.words, scans, units)
        interests = self._session.interests
        is_walked_whole = interests.walks_whole([each.words for each in scans])
        return FileContext(
            is_unit=any(unit.source == path for unit in units),
            languages=_sorted(unit.command.language for unit in units),
            sms=_sorted(unit.command.sm for unit in cuda_units or units),
            cuda_version=newest_cuda(units),
            standards=_sorted(standard_of(unit.command.dialect) for unit in units),
            has_driver_header=self._drivers.is_included(path),
            marks_driver_header=self._drivers.marks_includes(path),
            marks_driver_at_top=self._drivers.marks_top(path),
            lacks_implicit_header=any(
                unit.source == path and lacks_implicit_header(unit, self._scans) for unit in cuda_units
            ),
            warp_modes=_sorted("native" if unit in self._widths.native else "32" for unit in units),
            width_uses=self._widths.evidence.get(path, ()),
            has_software_textures=self._textures.is_software,
            own_hip_texture=self._textures.own_hip_name,
            captures_streams=self._captures_streams,
            has_legacy_blas=any(map(_has_legacy_blas, units)),
            has_symbol_calls=any(not _SYMBOL_CALLS.isdisjoint(each.words) for each in scans),
            is_walked_whole=is_walked_whole,
            is_read_whole=is_walked_whole or not interests.follows_values.isdisjoint(words),
            needs_runtime=any(
                path in (unit.source, *map(str, unit.command.forced_includes))
                for unit in cuda_units
                if not unit.command.is_loose and path not in run_time.embedded
            ),
            is_built_as_hip=path in self._index.hip.files,
            premises=self._index.premises[path],
            is_fragment=self.is_fragment(path),
            inherited_needs=_sorted((*inherited_needs, *self._needs_of_given_macros(scan.words, units))),
            adapters=_sorted(header for unit in units for header in self._adapters[unit]),
            compat_folder=COMPAT_FOLDER
            if is_only_in_hiprtc
            else self._relative(self._layout.compat_folder(path), output_folder),
            project_includes=_sorted(self._project_includes[path]),
            macros=macros,
            given_macros=_sorted(
                header_words().intersection(
                    macro_name(flag)
                    for unit in units
                    for flag in unit.command.macros
                    if flag.startswith("-D")
                )
            ),
            defined_macros=_sorted(
                name
                for each in scans
                for name in header_words().intersection(each.macros)
                if any(definition.parameters is None for definition in each.macros[name])
            ),
            constants=_behind(words, [table for each in scans for table in (each.constants, each.macros)])
            if is_native
            else (),
            namespace_aliases=_sorted(
                pair for each in scans for pair in each.namespace_aliases.items() if pair[0] in texts
            ),
            types=_types_named(texts, scans),
            kernels=_sorted(
                name for each in scans for name in each.kernels if name.rpartition(":")[2] in texts
            ),
            functions=_sorted(
                function for each in analyses for function in each.functions if function.name in texts
            ),
            declared=_sorted(
                each
                for each in set().union(*(analysis.declared for analysis in analyses))
                if each[0].rpartition("::")[2] in texts or pastes_cuda
            ),
            declared_by_tokens=_sorted(word for each in scans for word in each.declared & texts),
            undefined_on_amd=undefined,
            missing_on_amd=tuple(
                name
                for name in undefined
                if not name.startswith(b"_") and not any(name in each.own_port.hip_words for each in scans)
            ),
            guards=_sorted(guards.items()),
            supplied_on_amd=_sorted(
                word
                for other in neighbours.keys() - self._index.hip.idle_shims
                for word in neighbours[other].supplied_on_amd & texts
            ),
            overloads=_sorted(
                one for each in analyses for one in each.overloads if one.name.rpartition(":")[2] in texts
            ),
            run_time=run_time.facts.get(path, RunTimeFacts()),
            has_nvrtc=any(unit.command.is_run_time for unit in units),
            gets_ptx=run_time.gets_ptx,
            pasted=pasted,
        )

    def _needs_of_given_macros(self, words: frozenset[bytes], units: Iterable[Unit]) -> Iterator[str]:
        """The compat headers for the values of the commands' macros among these words."""
        catalog = self._textures.catalog_of(self._session.target)
        for flag in {flag for unit in units for flag in unit.command.macros if "=" in flag}:
            if macro_name(flag) in words and '"' not in flag:
                yield from compat_needs(catalog, flag.partition("=")[2])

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
        read = self._session.snapshot.cuda_text
        sources = (Source(Path(path), read(path)) for path in scans if users & scans[path].words)
        own = {name for unit in self._index.units for name, is_global in unit.analysis.declared if is_global}
        return respell(
            (paste for source in sources for paste in pastes_in(source, macros)),
            (definition for name in pasters for definition in macros.by_name[name]),
            catalog,
            lambda name: None if display(name) in own else catalog.get(display(name)),
        )


def _has_legacy_blas(unit: Unit) -> bool:
    included = {mention.name for mention, _ in unit.reach.outside}
    return LEGACY_CUBLAS.encode() in included and b"cublas_v2.h" not in included


def _types_named(words: set[str], scans: Sequence[Scan]) -> tuple[tuple[str, Type], ...]:
    """A scan sees one file, so a typedef of another file's typedef is resolved here."""
    types = {name: kind for scan in scans for name, kind in scan.types.items()}

    def resolved(name: str) -> Type:
        names = reachable(
            [name],
            lambda each: (
                [types[each].name] if types[each].kind is TypeKind.OTHER and types[each].name in types else []
            ),
        )
        return types[names[-1]]._replace(
            aliases=tuple(alias for each in names for alias in types[each].aliases)
        )

    return tuple((name, resolved(name)) for name in sorted(types.keys() & words))


def _undefined_on_amd(
    words: frozenset[bytes], scans: Sequence[Scan], units: Sequence[Unit]
) -> tuple[bytes, ...]:
    found = {name for scan in scans for name in scan.nvidia_macros & words}
    if found:
        found -= {name for scan in scans for name in scan.macros.keys() - scan.nvidia_macros}
        found -= {macro_name(flag) for unit in units for flag in unit.command.macros}
    return _sorted(found)


def _behind(
    words: frozenset[bytes], tables: Sequence[Mapping[bytes, Sequence[Definition]]]
) -> tuple[Definition, ...]:
    """The definitions of these words, and of the words in those."""
    found: set[Definition] = set()
    seen: set[bytes] = set()
    wanted = set(words)
    while wanted:
        seen |= wanted
        more = {each for table in tables for name in table.keys() & wanted for each in table[name]}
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
