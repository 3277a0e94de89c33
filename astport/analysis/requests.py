"""Works out what to ask the frontend for each unit: its flags, its files, and how much of them to read."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from astport.analysis.resolver import Resolver
from astport.analysis.scan import Scans
from astport.analysis.session import Session
from astport.analysis.units import Unit
from astport.frontend.requests import Environment, FileText, UnitRequest
from astport.model.closure import reachable
from astport.target.profile.hipified import restored_headers
from astport.target.toolkit import installed_toolkit, wheel_toolkit
from astport.text.macros import Macros
from astport.tree.nodes import DEVICE, GLOBAL, HOST

# A guess at the macros that system headers test, which so go into a precompiled header. It is checked.
_SYSTEM_MACRO = re.compile(r"-[DU](_|NDEBUG\b|CUDA_API_|CUDA_NO_|THRUST_|CUB_|CCCL_|LIBCUDACXX_)")
_DEVICE_WORDS = frozenset((b"__global__", b"__device__"))


class Requests:
    def __init__(self, session: Session, resolver: Resolver, scans: Scans, units: Sequence[Unit]) -> None:
        self._session = session
        # A macro with several values, such as each module's name, would keep its units from sharing headers.
        names = Counter(map(macro_name, set().union(*(unit.command.macros for unit in units))))
        self._varying = {name for name, count in names.items() if count > 1}
        self._resolver = resolver
        self._scans = scans
        self._skimmed: dict[Unit, list[str]] = {}
        self._file_text = cache(self._read_file_text)
        self._restored = cache(self._restore)
        self.environment = cache(self._environment)

    def divide_headers(self, units: Sequence[Unit]) -> None:
        """A header with nothing of CUDA has its function bodies read by one unit of each configuration."""
        seen = set()
        for unit in units:
            scans = {path: self._scans[path] for path in unit.reach.files}
            defined = {name for scan in scans.values() for name in scan.macros}
            read = {unit.source}
            for path, scan in scans.items():
                foreign_macros = frozenset(defined & scan.words - scan.macros.keys())
                configuration = (path, self.environment(unit), unit.command.macros, foreign_macros)
                if scan.has_cuda or not _DEVICE_WORDS.isdisjoint(scan.words) or configuration not in seen:
                    read.add(path)
                seen.add(configuration)
            self._skimmed[unit] = _skimmable_names(unit, read)

    def _environment(self, unit: Unit) -> Environment:
        command = unit.command
        toolkit = (command.toolkit and installed_toolkit(command.toolkit)) or wheel_toolkit()
        installed = [
            str(folder.path) for folder in command.include_dirs if self._resolver.is_installed_folder(folder)
        ]
        profile = self._session.profile
        installed += (folder for folder in profile.header_folders if folder not in installed)
        installed[:0] = self._restored(tuple(installed))
        dialect = command.dialect
        if profile.standard and command.language != "c" and not any("-std=" in flag for flag in dialect):
            dialect = (f"-std={profile.standard}", *dialect)
        # Nobody can guess which macros a third party's headers test.
        macros = tuple(
            macro
            for macro in command.macros
            if _SYSTEM_MACRO.match(macro) or (installed and macro_name(macro) not in self._varying)
        )
        return Environment(command.language, dialect, toolkit, tuple(installed), macros)

    def _restore(self, folders: tuple[str, ...]) -> list[str]:
        headers = restored_headers(folders, self._session.profile.hipified_headers)
        return [self._session.header_folder(headers)] if headers else []

    def flags(self, unit: Unit) -> tuple[str, ...]:
        command = unit.command
        shared = self.environment(unit).macros
        flags = [macro for macro in command.macros if macro not in shared]
        for folder in command.include_dirs:
            if not self._resolver.is_installed_folder(folder):
                flags += ("-iquote" if folder.kind == "quote" else "-I", str(folder.path))
        for header in command.forced_includes:
            flags += ("-include", str(header))
        # The frontend skips the function bodies of system headers.
        return (*flags, *(f"--system-header-prefix={name}" for name in self._skimmed[unit]))

    def request(self, unit: Unit, environment: Environment) -> UnitRequest:
        scans = {path: self._scans[path] for path in unit.reach.files}
        macros = Macros(
            definition for scan in scans.values() for each in scan.macros.values() for definition in each
        )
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
        return UnitRequest(
            environment,
            self.flags(unit),
            tuple(self._file_text(path, scan.words & frozenset(with_sites)) for path, scan in scans.items()),
            device_arch=10 * unit.command.sm if has_device_side else None,
            # A host compiler has checked host code's templates. Only nvcc has seen the others.
            instantiate=is_cuda
            and any(
                b"template" in scan.words
                and (path == unit.source or not _DEVICE_WORDS.isdisjoint(scan.words))
                for path, scan in scans.items()
            ),
            record_macros=not interests.sites.isdisjoint(defined),
            enters_all=any(not interests.walks_all.isdisjoint(scan.words) for scan in scans.values()),
            aliases=frozenset(filter(macros.callee, macros.by_name)),
            spaces=dict(spaces),
        )

    def _read_file_text(self, path: str, macros: frozenset[bytes]) -> FileText:
        scan, text = self._scans[path], self._session.snapshot.read(path) or b""
        sites = scan.sites
        if macros:
            pattern = re.compile(b"|".join(map(re.escape, sorted(macros, reverse=True))))
            sites = tuple(sorted({*sites, *(found.start() for found in pattern.finditer(text))}))
        return FileText(path, text, sites, scan.respellings)


def macro_name(flag: str) -> bytes:
    """The macro of a -D or -U flag."""
    return os.fsencode(re.split(r"[=(]", flag[2:])[0])


def _skimmable_names(unit: Unit, read: set[str]) -> list[str]:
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
