"""Gets each unit's typed nodes: from the cache, or by a parse in a worker."""

from __future__ import annotations

import os
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path

from astport.analysis.header_costs import Headers, cost_of, has_costly_conditions, headers_to_share
from astport.analysis.lookups import (
    SYSTEM_FOLDERS,
    possible_names,
    tested_names,
)
from astport.analysis.parse_tasks import SharedHeader, analyse, precompile_headers
from astport.analysis.precompiled import Share, share_headers
from astport.analysis.requests import SHARED_EITHER_WAY, Requests, macro_name
from astport.analysis.resolver import Resolver
from astport.analysis.scan import Scans
from astport.analysis.session import Session
from astport.analysis.toolchain import Toolchain
from astport.analysis.units import Analysis, Unit
from astport.analysis.worker import Failure
from astport.frontend.requests import Environment, Precompiled
from astport.model.errors import SetupError
from astport.model.stamps import key_of
from astport.target.gpus import has_textures
from astport.target.toolkit import wheel_toolkit

_HEADER_TESTS = frozenset((b"__has_include", b"__has_include_next"))
_PRECOMPILING_FIRST = 1 << 40
_BYTES_IN_A_MILLISECOND = 300  # of a source, to parse and walk


class Parser:
    def __init__(self, session: Session, resolver: Resolver, scans: Scans, units: Sequence[Unit]) -> None:
        self._project_size = len(units)
        self._session = session
        self._scans = scans
        self._requests = Requests(session, resolver, scans, units)
        self._toolchain = Toolchain(session, scans)
        self._keys: dict[Unit, str] = {}
        self._stale: dict[Unit, str] = {}
        self._results: dict[Unit, Analysis] = {}
        self._step: Callable[[], None] = lambda: None
        self._shared_stamps_hold = cache(self._check_shared_stamps)
        self._headers = cache(self._headers_to_share)

    def parse(self, units: Sequence[Unit]) -> list[Unit]:
        """The units with what their parses gave."""
        wanted = [unit for unit in units if self._needs_parse(unit)]
        self._requests.divide_headers(wanted)
        keys = self._keys = {unit: self._key(unit) for unit in wanted}
        new = {unit: key for unit, key in keys.items() if not self._session.cache.touch(key)}
        self._submit(new, wanted)
        # The others are checked while the workers parse.
        outdated = {
            unit: key for unit, key in keys.items() if unit not in new and not self._recall(unit, key)
        }
        self._session.pool.finish()
        self._submit(outdated, wanted)
        self._session.pool.finish()
        return [replace(unit, analysis=self._results.get(unit, Analysis())) for unit in units]

    def _submit(self, stale: dict[Unit, str], every: Sequence[Unit]) -> None:
        """Starts to parse units, with the precompiled headers that suit all of the project's."""
        self._stale = stale
        self._step = self._session.counter("Parsing", len(stale))
        groups = defaultdict(list)
        for unit in every if stale else ():
            groups[self._requests.environment(unit)].append(unit)
        for environment in dict.fromkeys(map(self._requests.environment, stale)):
            headers = {unit: self._headers(unit) for unit in groups[environment]}
            heavy = self._session.profile.heavy_headers
            root = share_headers(headers, environment.language, heavy, project_size=self._project_size)
            self._start(environment, root, ())
        self._session.pool.start()

    def _headers_to_share(self, unit: Unit) -> Headers:
        reach, language, store = unit.reach, unit.command.language, self._session.cache
        included: Headers | None = {}
        if has_costly_conditions(reach, language):
            key = key_of("headers", self._keys[unit])
            if (included := store.load(key)) is None:
                version = self._requests.environment(unit).toolkit.version
                store.store(key, included := self._toolchain.headers_of_parse(unit, version))
        return headers_to_share(reach.always | (included or {}), language)

    def _needs_parse(self, unit: Unit) -> bool:
        scans = [self._scans[path] for path in unit.reach.files]
        if (
            unit.command.language == "hip"
            or unit.command.is_loose
            or self._session.profile.is_fenced(unit.source)
            or self._session.snapshot.read(unit.source) is None
            or scans[0].failure
        ):
            return False
        has_cuda = unit.command.language == "cuda" or any(scan.has_cuda for scan in scans)
        return has_cuda or self._toolchain.may_miss_a_header(unit)

    def _key(self, unit: Unit) -> str:
        session, reach = self._session, unit.reach
        files = [(path, session.snapshot.digest(path)) for path in reach.files]
        found = [edge.header for edge in reach.edges], [path for _, path in reach.outside]
        return key_of(
            "unit",
            session.analysis_key,
            self._requests.environment(unit),
            self._requests.flags(unit),
            sorted(self._requests.repeated[unit]),
            unit.command.sm,
            has_textures(session.options.arch),  # the walk then finds each use of their objects
            files,
            found,
        )

    def _recall(self, unit: Unit, key: str) -> bool:
        known: Analysis | None = self._session.cache.load(key)
        if not (
            known
            and all(map(self._session.cache.touch, known.files.values()))
            and self._shared_stamps_hold(known.shared_stamps)
            and self._session.snapshot.matches(known.stamps)
            and all(self._session.snapshot.is_file(path) == was_file for path, was_file in known.probes)
            and self._session.snapshot.finds(known.lookups)
        ):
            return False
        self._results[unit] = known
        return True

    def _check_shared_stamps(self, key: str) -> bool:
        stamps = self._session.cache.load(key) if key else ()
        return stamps is not None and self._session.snapshot.matches(stamps)

    def _start(self, environment: Environment, share: Share, bases: tuple[Precompiled, ...]) -> None:
        """Gets this share's precompiled header, if any unit below it has to be parsed."""
        users = sum(unit in self._stale for unit in share.all_units())
        if not users:
            return
        session = self._session
        stand_ins = session.stand_ins
        if not session.short_cuts or not (share.headers or environment.language == "cuda"):
            self._go_on(environment, share, bases)
            return
        base = bases[-1] if bases else None
        key = key_of(
            "precompiled", session.frontend_key, stand_ins, environment, share.headers, base and base.path
        )
        known: SharedHeader | None = session.cache.load(key)
        if (
            known
            and session.snapshot.matches(known.header.stamps)
            and session.snapshot.finds(known.lookups)
            and _is_intact(known.header)
        ):
            session.cache.touch(os.path.basename(known.header.path))
            self._go_on(environment, share, (*bases, known.header))
        else:
            done = partial(self._precompiled, environment, share, bases, key)
            session.pool.submit(
                precompile_headers,
                environment,
                share.headers,
                base,
                stand_ins,
                weight=_PRECOMPILING_FIRST + users,
                done=done,
            )

    def _precompiled(
        self,
        environment: Environment,
        share: Share,
        bases: tuple[Precompiled, ...],
        key: str,
        result: SharedHeader | str | Failure,
    ) -> None:
        if isinstance(result, SharedHeader):
            self._session.snapshot.note(result.header.stamps)
            self._session.cache.store(key, result)
            self._go_on(environment, share, (*bases, result.header))
        elif share.headers:
            self._go_on(environment, share, bases)
        elif environment.toolkit != wheel_toolkit():
            self._start(environment._replace(toolkit=wheel_toolkit()), share, ())
        elif isinstance(result, str) and result.endswith("file not found"):
            raise SetupError(
                f"the C++ standard headers are missing ({result}). Install them, for example with "
                "`apt install g++` or `dnf install gcc-c++`"
            )
        else:
            for unit in share.all_units():
                self._parse(unit, environment, ())

    def _go_on(self, environment: Environment, share: Share, bases: tuple[Precompiled, ...]) -> None:
        for child in share.children:
            self._start(environment, child, bases)
        for unit in share.units:
            self._parse(unit, environment, bases)

    def _parse(self, unit: Unit, environment: Environment, bases: tuple[Precompiled, ...]) -> None:
        if unit not in self._stale:
            return
        session = self._session
        request = self._requests.request(unit, environment)
        flags, files = request.flags, request.files
        headers = self._headers(unit)
        prelude = bases[0] if bases and not bases[0].headers and _suits(bases[0], headers, flags) else None
        base = next((base for base in reversed(bases) if _suits(base, headers, flags)), None)
        unshared = headers.keys() - set(base.headers if base else ())
        milliseconds = sum(cost_of(header, environment.language) for header in unshared)
        weight = len(files[0].text) + _BYTES_IN_A_MILLISECOND * milliseconds
        done = partial(self._parsed, unit, base)
        session.pool.submit(analyse, request, base, prelude, session.stand_ins, weight=weight, done=done)

    def _parsed(self, unit: Unit, base: Precompiled | None, result: Analysis | Failure) -> None:
        self._step()
        if isinstance(result, Failure):
            self._results[unit] = Analysis(failure=result.reason)
            return
        session = self._session
        if base:
            result = result._replace(shared_stamps=key_of("stamps", base.path))
            if not self._shared_stamps_hold(result.shared_stamps):
                session.cache.store(result.shared_stamps, base.stamps)
                self._shared_stamps_hold.cache_clear()
        result = result._replace(probes=self._probes(unit, result))
        session.snapshot.note(result.stamps)
        session.snapshot.finds(result.lookups)
        session.cache.store(self._stale[unit], result)
        self._results[unit] = result

    def _probes(self, unit: Unit, result: Analysis) -> tuple[tuple[str, bool], ...]:
        snapshot, places = self._session.snapshot, set[str]()
        searched = [*(str(folder.path) for folder in unit.command.include_dirs), *SYSTEM_FOLDERS]
        for path in unit.reach.files:
            folders, names = [os.path.dirname(path), *searched], set()
            if not _HEADER_TESTS.isdisjoint(self._scans[path].words):
                texts = chain(
                    map(snapshot.cuda_text, unit.reach.files), map(os.fsencode, unit.command.macros)
                )
                names = tested_names(snapshot.cuda_text(path), texts)
            for includer, header in result.computed_includes:
                names.update(possible_names(header, folders) if includer == path else ())
            places.update(os.path.join(folder, name) for folder in folders for name in names)
        return tuple((place, snapshot.is_file(place)) for place in sorted(places))


def _is_intact(precompiled: Precompiled) -> bool:
    try:
        return zlib.crc32(Path(precompiled.path).read_bytes()) == precompiled.checksum
    except OSError:
        return False


def _suits(base: Precompiled, headers: Headers, flags: Sequence[str]) -> bool:
    """Whether the unit defines no macro that would have changed these headers."""
    earlier = {macro_name(flag) for flag in flags if flag.startswith(("-D", "-U"))}
    earlier = earlier.union(*(headers[header] for header in base.headers))
    return (earlier - SHARED_EITHER_WAY).isdisjoint(base.tested_macros)
