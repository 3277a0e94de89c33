"""Works out what to ask the frontend for each unit: its flags, its files, and how much of them to read."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import cache

from astport.analysis.resolver import Resolver
from astport.analysis.scan import Scans
from astport.analysis.session import Session
from astport.analysis.units import Unit
from astport.frontend.requests import SKIMMING, Environment, FileText, UnitRequest
from astport.inputs.flags import RDC_FLAG
from astport.launcher.compiling import with_standard
from astport.model.closure import reachable
from astport.model.paths import PACKAGE
from astport.target.profile.hipified import restored_headers
from astport.target.requirements import least_standard
from astport.target.toolkit import installed_toolkit, wheel_toolkit
from astport.text.macros import Macros
from astport.tree.nodes import DEVICE, GLOBAL, HOST

# A guess at the macros that system headers test, which so go into a precompiled header. It is checked.
_SYSTEM_MACRO = re.compile(r"-[DU](_|NDEBUG\b|CUDA_API_|CUDA_NO_|THRUST_|CUB_|CCCL_|LIBCUDACXX_)")
# These change what the unit's own code may do, and so need no precompiled headers of their own.
_OF_THE_UNIT = {RDC_FLAG: RDC_FLAG, "-fopenmp": "-D_OPENMP=202011"}
SHARED_EITHER_WAY = frozenset((b"__CUDACC_RDC__", b"_OPENMP"))
_REMOVED_REFERENCES = str(PACKAGE / "frontend" / "headers" / "texture_references.h")
_DEVICE_WORDS = frozenset((b"__global__", b"__device__"))


class Requests:
    def __init__(self, session: Session, resolver: Resolver, scans: Scans, units: Sequence[Unit]) -> None:
        self._session = session
        # A macro with several values, such as each module's name, would keep its units from sharing headers.
        names = Counter(map(macro_name, set().union(*(unit.command.macros for unit in units))))
        self._varying = {name for name, count in names.items() if count > 1}
        self._resolver = resolver
        self._scans = scans
        self._read: dict[Unit, frozenset[str]] = {}  # the files whose function bodies it parses
        self.repeated: dict[Unit, frozenset[str]] = {}  # the headers that an earlier unit walks
        self._file_text = cache(self._read_file_text)
        self._restored = cache(self._restore)
        self.environment = cache(self._environment)

    def divide_headers(self, units: Sequence[Unit]) -> None:
        """Has a header's host functions parsed by one unit of each configuration, and skimmed by the rest."""
        seen: set[Hashable] = set()
        for unit in units:
            scans = {path: self._scans[path] for path in unit.reach.files}
            definitions: defaultdict[bytes, set[Hashable]] = defaultdict(set)
            for scan in scans.values():
                for name, group in scan.macros.items():
                    definitions[name].update(group)
                for word, kind in scan.types.items():
                    definitions[word.encode("latin-1")].add(kind)
            headers = filter(None, map(self._session.target.catalog.header, unit.reach.always))
            libraries = frozenset(each.library for each in headers) | {"runtime"}
            read, repeated, instantiates = {unit.source}, set(), self._instantiates(unit)
            enters_all = self._enters_all(unit)
            for path, scan in scans.items():
                used = frozenset().union(*map(definitions.__getitem__, scan.words.intersection(definitions)))
                configuration = (path, self.environment(unit), unit.command.macros, used)
                is_cuda = scan.has_cuda or not _DEVICE_WORDS.isdisjoint(scan.words)
                needs = (configuration, is_cuda and (libraries, enters_all, unit.command.sm))
                is_instantiated = instantiates and scan.has_cuda and b"template" in scan.words
                if needs not in seen or is_instantiated or not _DEVICE_WORDS.isdisjoint(scan.words):
                    read.add(path)
                if needs in seen and path != unit.source:
                    repeated.add(path)
                if path in unit.reach.certain and self._session.short_cuts:
                    seen.add(needs)
            self._read[unit], self.repeated[unit] = frozenset(read), frozenset(repeated)

    def _enters_all(self, unit: Unit) -> bool:
        words = [self._scans[path].words for path in unit.reach.files]
        # Each call of rival overloads is to be told which it means.
        return self._scans[unit.source].may_have_rivals or self._session.interests.walks_whole(words)

    def _instantiates(self, unit: Unit) -> bool:
        """A host compiler has checked host code's templates. Only nvcc has seen the others."""
        words = ((path, self._scans[path].words) for path in unit.reach.files)
        return unit.command.language == "cuda" and any(
            b"template" in each and (path == unit.source or not _DEVICE_WORDS.isdisjoint(each))
            for path, each in words
        )

    def _environment(self, unit: Unit) -> Environment:
        command = unit.command
        toolkit = (command.toolkit and installed_toolkit(command.toolkit)) or wheel_toolkit()
        installed = [
            str(folder.path) for folder in command.include_dirs if self._resolver.is_installed_folder(folder)
        ]
        profile = self._session.profile
        installed += (folder for folder in profile.header_folders if folder not in installed)
        installed[:0] = self._restored(tuple(installed))
        dialect = tuple(flag for flag in command.dialect if flag not in _OF_THE_UNIT)
        if profile.standard and command.language != "c" and not any("-std=" in flag for flag in dialect):
            dialect = (f"-std={profile.standard}", *dialect)
        # What the port's standard rejects is to be found now.
        catalog = self._session.target.catalog
        dialect = with_standard(dialect, least_standard(catalog, unit.rocm_headers(catalog)))
        # Nobody can guess which macros a third party's headers test.
        macros = tuple(
            macro
            for macro in command.macros
            if _SYSTEM_MACRO.match(macro) or (installed and macro_name(macro) not in self._varying)
            if macro_name(macro) not in SHARED_EITHER_WAY
        )
        return Environment(command.language, dialect, toolkit, tuple(installed), macros)

    def _restore(self, folders: tuple[str, ...]) -> list[str]:
        headers = restored_headers(folders, self._session.profile.hipified_headers)
        return [self._session.header_folder(headers)] if headers else []

    def flags(self, unit: Unit) -> tuple[str, ...]:
        command = unit.command
        shared = self.environment(unit).macros
        flags = [_OF_THE_UNIT[flag] for flag in command.dialect if flag in _OF_THE_UNIT]
        flags += (macro for macro in command.macros if macro not in shared)
        for folder in command.include_dirs:
            if not self._resolver.is_installed_folder(folder):
                flags += ("-iquote" if folder.kind == "quote" else "-I", str(folder.path))
        scans = [self._scans[path] for path in unit.reach.files]
        if any(scan.has_texture_references for scan in scans) and not any(
            {"texture", "surface"} & {*scan.declared, *scan.types} for scan in scans
        ):
            flags += ("-include", _REMOVED_REFERENCES)
        for header in command.forced_includes:
            flags += ("-include", str(header))
        # The frontend skips the function bodies of system headers.
        skimmed = _skimmable_names(unit, self._read[unit])
        return (*flags, *(SKIMMING + name for name in skimmed))

    def request(self, unit: Unit, environment: Environment) -> UnitRequest:
        readable = (path for path in unit.reach.files if self._session.snapshot.read(path) is not None)
        scans = {path: self._scans[path] for path in readable}
        definitions = tuple(one for scan in scans.values() for each in scan.macros.values() for one in each)
        macros = Macros(definitions)
        with_sites = {name for scan in scans.values() for name in scan.names_with_sites}
        aliases = Macros(each for scan in scans.values() for each in scan.aliases)
        with_sites |= aliases.holding(*with_sites)
        with_sites |= macros.holding(*with_sites)
        interests = self._session.interests
        spaces: defaultdict[bytes, frozenset[str]] = defaultdict(frozenset)
        for space in (HOST, DEVICE, GLOBAL):
            for word in (space.encode(), *macros.holding(space.encode())):
                spaces[word] |= {space}
        is_cuda = environment.language == "cuda"
        has_device_side = is_cuda and any(b"__CUDA_ARCH__" in scan.words for scan in scans.values())
        defined = {*macros.by_name, *(macro_name(flag) for flag in unit.command.macros)}
        names_handles = any(not interests.handle_words.isdisjoint(scan.words) for scan in scans.values())
        return UnitRequest(
            environment,
            self.flags(unit),
            tuple(self._file_text(path, scan.words & frozenset(with_sites)) for path, scan in scans.items()),
            device_arch=10 * unit.command.sm if has_device_side else None,
            instantiate=self._instantiates(unit),
            record_macros=not interests.sites.isdisjoint(defined),
            walked_whole=self._read[unit] if self._enters_all(unit) else frozenset(),
            names_handles=names_handles,
            repeated=self.repeated[unit],
            aliases=frozenset(filter(macros.callee, macros.by_name)),
            spaces=dict(spaces),
            shares_nodes=self._session.short_cuts,
            macros=definitions if self._instantiates(unit) or names_handles else (),
        )

    def _read_file_text(self, path: str, macros: frozenset[bytes]) -> FileText:
        scan, text = self._scans[path], self._session.snapshot.cuda_text(path)
        sites = scan.sites
        if macros:
            pattern = re.compile(b"|".join(map(re.escape, sorted(macros, reverse=True))))
            sites = tuple(sorted({*sites, *(found.start() for found in pattern.finditer(text))}))
        is_restored = path in self._session.snapshot.restorer.files
        return FileText(path, text, sites, scan.respellings, is_restored)


def macro_name(flag: str) -> bytes:
    """The macro of a -D or -U flag."""
    return os.fsencode(re.split(r"[=(]", flag[2:])[0])


def _skimmable_names(unit: Unit, read: frozenset[str]) -> list[str]:
    """The include names that lead, at any depth, to none of the files that must be read in full."""
    includers = defaultdict(set)
    for edge in unit.reach.edges:
        includers[edge.header].add(edge.includer)
    whole = set(reachable(read, lambda path: includers.get(path, ())))
    needed = sorted({edge.mention.name for edge in unit.reach.edges if edge.header in whole})
    names = sorted({edge.mention.name for edge in unit.reach.edges if edge.header not in whole})
    return [os.fsdecode(name) for name in names if not _begins_any(name, needed)]


def _begins_any(prefix: bytes, ordered: Sequence[bytes]) -> bool:
    at = bisect_left(ordered, prefix)
    return at < len(ordered) and ordered[at].startswith(prefix)
