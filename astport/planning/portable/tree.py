"""Sorts a port's fixes into macros, forwarding headers, and edits to the sources."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from astport.analysis.index import Index
from astport.analysis.session import Session
from astport.analysis.units import Unit
from astport.model import Finding, Fix, display
from astport.model.command import IncludeDir
from astport.model.plan import RUNTIME, UnitNeeds
from astport.passes.device.warp import SIZE_HEADER
from astport.passes.engine import FileTranslation
from astport.passes.preprocessor import includes
from astport.planning.compat_bundle import compat_closure, compat_headers, installed_headers
from astport.planning.portable import headers
from astport.planning.portable.aliases import choose_aliases, is_aliased
from astport.planning.portable.rewriting import with_variants
from astport.target.behaviour import BEHAVIOUR
from astport.target.catalog import Status
from astport.text import Source
from astport.text.regions import Regions
from astport.text.variants import variants_in

NATIVE_MACRO = "ASTPORT_NATIVE_WARP"
_FACTS = BEHAVIOUR["portable"]
_COMPILER_MACROS = frozenset(map(str.encode, _FACTS["compiler-macros"]))
_SYSTEM_HEADER = re.compile(_FACTS["system-headers"])
_ROCM_HEADER = re.compile(_FACTS["rocm-headers"])
_ADDED_INCLUDE = re.compile(rb"\s*#include (<[^>]+>)\s*")
# The macro that tells each language, from the widest.
_CONDITIONS = {"c": "", "c++": "__cplusplus", "cuda": "__HIPCC__"}


class PortableTree:
    def __init__(
        self,
        session: Session,
        index: Index,
        translations: Mapping[str, FileTranslation],
        native: Collection[str],
    ) -> None:
        """`native` holds the sources whose compat headers must use the hardware's width."""
        self._session, self._index, self._catalog = session, index, session.target.catalog
        self._translations = translations
        self._units = [unit for unit in index.units if unit.command.language != "hip"]
        self._native = native
        self._fixes = {
            path: [fix for fix in each.fixes if not _is_of_includes(fix)]
            for path, each in translations.items()
        }
        files = [(translations[path].spellings, fixes) for path, fixes in self._fixes.items()]
        self._aliases = choose_aliases(
            files, self._catalog, _COMPILER_MACROS if self._has_strangers() else ()
        )

    def translation_of(self, path: str) -> FileTranslation:
        """A file's translation, with the fixes that are left for its stored text."""
        whole, snapshot = self._translations[path], self._session.snapshot
        fixes = [fix for fix in self._fixes[path] if not is_aliased(fix, whole.spellings, self._aliases)]
        stored = snapshot.read(path) or b""
        variants = variants_in(stored)
        if not fixes and not variants:
            return whole._replace(fixes=())
        source = Source(Path(path), snapshot.cuda_text(path))
        outputs = list(with_variants(source, stored, fixes, self._macros))
        by_hand = Regions(each.cuda for each in variants if each.is_edited)
        findings = [each for each in whole.findings if each.span.start not in by_hand]
        return whole._replace(
            fixes=tuple(
                sorted(
                    (each for each in outputs if isinstance(each, Fix)), key=lambda fix: fix.edits[0].start
                )
            ),
            findings=(*findings, *(each for each in outputs if isinstance(each, Finding))),
        )

    def generated(self) -> dict[str, bytes]:
        """The compat folder's files, by name."""
        if not self._is_needed:
            return {}
        placed, defines = self._placed, [NATIVE_MACRO] if self._is_all_native else []
        files = {
            name: headers.forwarding_header(name, target, placed[name])
            for name, target in self._forwarders.items()
        }
        files[headers.NAMES_HEADER] = headers.names_header(self._aliases.values(), placed[None], defines)
        files[headers.HIDING_HEADER] = headers.hiding_header(self._aliases.values())
        bundle = compat_headers(
            [*chain(*self._own_needs.values()), *self._forwarders.values()], self._index.units
        )
        return files | {f"{headers.OWN_FOLDER}/{name}": text for name, text in bundle.items()}

    @cached_property
    def _is_needed(self) -> bool:
        """False for a project whose own shim has all that it takes."""
        return bool(
            self._aliases
            or any(self._own_needs.values())
            or any(f"<{name}>" != target for name, target in self._forwarders.items())
        )

    def needs_of(self, unit: Unit) -> set[str]:
        """The headers that a unit's HIP build includes because of the port."""
        forwarded = self._forwarders.keys() & _outside_names(unit)
        places = [None, *forwarded] if forwarded or self._is_forced_on(unit) else []
        unseen = {"c": ("__cplusplus", "__HIPCC__"), "c++": ("__HIPCC__",)}.get(unit.command.language, ())
        needs = {
            need for place in places for need, macro in self._placed[place].items() if macro not in unseen
        }
        return needs.union(map(self._forwarders.__getitem__, forwarded))

    def with_headers(self, needs: UnitNeeds, unit: Unit, folder: Path) -> UnitNeeds:
        """A unit's command with the compat folder on its include path, after the project's own folders."""
        command = needs.command
        if not self._is_needed or command.language == "hip":
            return needs
        forced = [folder / headers.NAMES_HEADER] if self._is_forced_on(unit) else []
        widths = [f"-D{NATIVE_MACRO}"] if unit.source in self._native and not self._is_all_native else []
        command = replace(
            command,
            include_dirs=(*command.include_dirs, IncludeDir("angle", folder)),
            forced_includes=(*forced, *command.forced_includes),
        )
        return needs._replace(command=command, flags=(*needs.flags, *widths))

    @cached_property
    def _is_all_native(self) -> bool:
        with_width = (unit for unit in self._units if SIZE_HEADER in compat_closure(self._own_needs[unit]))
        return bool(self._native) and all(unit.source in self._native for unit in with_width)

    @cached_property
    def _placed(self) -> defaultdict[str | None, dict[str, str]]:
        """The needs of each forwarder, and under None those of the names' header, each with its condition."""
        placed: defaultdict[str | None, dict[str, str]] = defaultdict(dict)
        for need in set().union(*self._own_needs.values()):
            units = [unit for unit, needs in self._own_needs.items() if need in needs]
            languages = {unit.command.language for unit in units}
            condition = next(macro for language, macro in _CONDITIONS.items() if language in languages)
            places: Sequence[str | None] = self._forwarders_for(need, units)
            for place in places or [None]:
                placed[place][need] = condition
        return placed

    def _is_forced_on(self, unit: Unit) -> bool:
        """Whether the names come before a unit's first line, as nvcc's do. A shim may configure HIP first."""
        command = unit.command
        if command in self._index.hip.commands:
            return False
        is_ported = any(
            self._translations[path].fixes for path in unit.reach.ported if path in self._translations
        )
        return command.language == "cuda" or (
            is_ported and self._forwarders.keys().isdisjoint(unit.reach.always)
        )

    @cached_property
    def _macros(self) -> set[bytes]:
        return {b"assert"}.union(*(scan.macros for scan in self._index.scans.values()))

    def _has_strangers(self) -> bool:
        """Whether code that astport does not port may test which compiler it has."""
        reached = {path for unit in self._units for path in unit.reach.ported} - self._translations.keys()
        outside = (
            (display(mention.name), found)
            for unit in self._units
            for mention, found in unit.reach.outside
            if not mention.is_for_nvidia
        )
        return any(not _COMPILER_MACROS.isdisjoint(self._index.scans[path].words) for path in reached) or any(
            (found or not _SYSTEM_HEADER.fullmatch(name))
            and not self._target_of(name)
            and not self._catalog.header(name)
            for name, found in set(outside)
        )

    @cached_property
    def _own_needs(self) -> dict[Unit, set[str]]:
        """The headers that the fixes in each unit's files ask for."""
        by_file = {path: set(_needs_of(each)) for path, each in self._translations.items()}
        found = {
            unit: set().union(*(by_file.get(path, ()) for path in unit.reach.ported)) for unit in self._units
        }
        for unit, needs in found.items():
            if unit.command.language == "cuda" and unit.command not in self._index.hip.commands:
                needs.add(RUNTIME)
        return found

    @cached_property
    def _forwarders(self) -> dict[str, str]:
        """The headers that the compat folder stands in for, each with the one that it leads to."""
        names = {name for unit in self._units for name in _outside_names(unit)}
        for path, translation in self._translations.items():
            text = self._session.snapshot.read(path) or b""
            swaps = (edit for fix in translation.fixes if _is_of_includes(fix) for edit in fix.edits)
            names.update(
                display(text[edit.start + 1 : edit.end - 1])
                for edit in swaps
                if edit.text and edit.end > edit.start
            )
        return {name: target for name in sorted(names) if (target := self._target_of(name))}

    def _target_of(self, name: str) -> str | None:
        symbol = self._catalog.header(name)
        if ".." in name.split("/") or name.startswith("/"):
            return None
        if symbol is None:
            return f"<{name}>" if _ROCM_HEADER.fullmatch(name) else None
        if symbol.status is Status.UNSUPPORTED:
            return None
        return symbol.compat or (f"<{symbol.hip_name}>" if symbol.hip_name else RUNTIME)

    def _forwarders_for(self, need: str, units: Iterable[Unit]) -> list[str]:
        """Those of the library that a header builds on, so that other units need not compile that library."""
        libraries = _libraries_of(need)
        names = [name for name, target in self._forwarders.items() if libraries & _libraries_of(target)]
        return names if all(not _outside_names(unit).isdisjoint(names) for unit in units) else []


def _is_of_includes(fix: Fix) -> bool:
    return fix.pass_name == includes.PASS.name or all(
        edit.start == edit.end and _ADDED_INCLUDE.fullmatch(edit.text) for edit in fix.edits
    )


def _needs_of(translation: FileTranslation) -> Iterator[str]:
    """A header that only takes the place of an included one is left to that one's forwarder."""
    swaps = [
        fix for fix in translation.fixes if _is_of_includes(fix) and fix.edits[0].end > fix.edits[0].start
    ]
    yield from set(translation.needs).difference(*(fix.needs for fix in swaps))
    added = (_ADDED_INCLUDE.fullmatch(fix.edits[0].text) for fix in translation.fixes)
    yield from (display(found[1]) for found in added if found)


def _outside_names(unit: Unit) -> set[str]:
    return {display(mention.name) for mention, _ in unit.reach.outside if not mention.is_for_nvidia}


def _libraries_of(need: str) -> set[str]:
    """The folders of ROCm's libraries, beyond HIP's own, whose headers this one includes."""
    return {name.partition("/")[0] for name in installed_headers([need]) if _ROCM_HEADER.fullmatch(name)} - {
        "hip"
    }
