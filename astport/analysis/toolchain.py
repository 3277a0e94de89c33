"""What a build has from outside the project: its compiler's macros, and the installed headers."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache, cached_property
from glob import glob
from pathlib import Path

from astport.analysis.lookups import SYSTEM_FOLDERS
from astport.analysis.preprocessing import Outside, Preprocessing
from astport.analysis.resolver import Mention
from astport.analysis.scan import Scan
from astport.analysis.session import Session
from astport.analysis.units import Unit
from astport.model import display
from astport.model.stamps import key_of
from astport.passes.language.shields import header_words
from astport.passes.platforms import under_nvcc
from astport.target.behaviour import BEHAVIOUR
from astport.target.catalog.spelling import is_rocm_name
from astport.text.outline import OPAQUE

_PLATFORMS, _ROCM = BEHAVIOUR["platforms"], BEHAVIOUR["rocm"]
_OF_THE_PORT = re.compile(f"{_PLATFORMS['amd-switch']}|{_PLATFORMS['amd-predefined']}|ASTPORT_\\w+")
_OF_AMDS_COMPILER = re.compile(_PLATFORMS["amd-predefined"].encode())
_PREDEFINED = re.compile(_PLATFORMS["predefined"])
_OF_OTHER_SYSTEMS = frozenset(map(str.encode, _PLATFORMS["other-systems"]))
_DEFINITION = re.compile(rb"define[ \t]+(\w+)")
_COMPILER_FOLDERS = (
    "/usr/include/c++/*",
    "/usr/include/*-linux-*",
    "/usr/include/*-linux-*/c++/*",
    "/usr/lib/gcc/*/*/include",
)


class Toolchain:
    def __init__(self, session: Session, scans: Mapping[str, Scan]) -> None:
        self._session, self._scans = session, scans
        self._is_open = cache(self._is_the_ports)
        self._is_in_system = cache(self._find_in_system)

    def preprocess(self, unit: Unit, may_be_installed: Callable[[bytes], bool]) -> Preprocessing:
        """As the HIP build. `may_be_installed` tells whether a header from outside may define a macro."""

        def is_undefined(name: bytes) -> bool:
            return name in _OF_OTHER_SYSTEMS or not (_is_the_compilers(name) or may_be_installed(name))

        def lacks_header(includer: str, name: str) -> bool:
            folders = (os.path.dirname(includer), *(str(each.path) for each in unit.command.include_dirs))
            is_near = any(self._session.snapshot.is_file(os.path.join(each, name)) for each in folders)
            # The C++ library's headers have no suffix, and may be wherever the compiler is.
            return "." in name and not (is_near or self._is_rocms(name) or self._is_in_system(name))

        return Preprocessing(unit, self._scans, Outside(self._is_open, is_undefined, lacks_header))

    def headers_of_parse(self, unit: Unit, cuda_version: int) -> dict[str, frozenset[bytes]]:
        """The installed headers that a unit includes under its own flags, with the macros ahead of each."""
        has_third_party = bool(unit.reach.installed or self._session.profile.header_folders)

        def is_undefined(name: bytes) -> bool:
            if name in _OF_OTHER_SYSTEMS or _OF_AMDS_COMPILER.fullmatch(name):
                return True
            return not (has_third_party or _is_the_compilers(name) or self._is_the_toolkits(name))

        of_nvcc = under_nvcc(None, cuda_version) if unit.command.language == "cuda" else {}
        known = {
            name: (b"%d" % value,) for name, value in of_nvcc.items() if name != b"CUDA_VERSION" and value
        }
        known |= {b"__cplusplus": OPAQUE} if unit.command.language != "c" else {}
        outside = Outside(lambda name: False, is_undefined, lambda includer, name: False, known)
        found = Preprocessing(unit, self._scans, outside)
        mentions = {mention for mention, _ in unit.reach.outside if not mention.is_nested}
        steps = ((path, step) for path in found.files for step in self._scans[path].steps if step in mentions)
        names = {(path, step.span.start): step.name for path, step in steps if isinstance(step, Mention)}
        headers: dict[str, frozenset[bytes]] = {}
        for place, count in found.sure_inclusions.items():
            if place in names:
                headers.setdefault(os.fsdecode(names[place]), frozenset(found.defined[:count]))
        return headers

    def _is_the_toolkits(self, name: bytes) -> bool:
        text = display(name)
        return text.startswith(tuple(_PLATFORMS["nvcc-prefixes"])) or self._session.target.catalog.has(text)

    def may_miss_a_header(self, unit: Unit) -> bool:
        """Whether a unit that has no parse seems to include a header that is nowhere. A parse can tell."""
        names = ((mention, display(mention.name)) for mention, found in unit.reach.outside if not found)
        lost = {mention for mention, name in names if not (self._is_in_system(name) or self._is_rocms(name))}
        if not lost:
            return False
        sure = self.preprocess(unit, lambda name: False).sure_inclusions
        return any(
            step in lost and (path, step.span.start) in sure
            for path in unit.reach.files
            for step in self._scans[path].steps
            if not isinstance(step, bytes)
        )

    def installed_macros(self, units: Iterable[Unit]) -> frozenset[bytes] | None:
        """The macros that the units' parses could have got from installed headers. None if that is lost."""
        analyses = [unit.analysis for unit in units]
        shared = [self._session.cache.load(key) for key in {each.shared_stamps for each in analyses} if key]
        if None in shared:
            return None
        stamps = sorted(set().union(*shared, *(each.stamps for each in analyses)))
        key = key_of("macros", self._session.frontend_key, stamps)
        names: frozenset[bytes] | None = self._session.cache.load(key)
        if names is None:
            names = frozenset().union(*(_defined_in(path) for path, _, _ in stamps))
            self._session.cache.store(key, names)
        return names

    def _is_the_ports(self, name: bytes) -> bool:
        session, text = self._session, display(name)
        return bool(
            _OF_THE_PORT.fullmatch(text)
            or is_rocm_name(text.lstrip("_"))
            or self._is_the_toolkits(name)
            or name in session.target.amd_macros
            or name in session.profile.old_names
        )

    def _is_rocms(self, name: str) -> bool:
        """Whether ROCm has this header, or the port names another in its place."""
        if symbol := self._session.target.catalog.header(name):
            return symbol.hip_name is not None
        return bool(re.fullmatch(_ROCM["headers"], name)) or name.startswith(tuple(_ROCM["hip-only-headers"]))

    def _find_in_system(self, name: str) -> bool:
        return any(self._session.snapshot.is_file(f"{folder}/{name}") for folder in self._system_folders)

    @cached_property
    def _system_folders(self) -> list[str]:
        of_compilers = (folder for pattern in _COMPILER_FOLDERS for folder in sorted(glob(pattern)))
        return [*of_compilers, *SYSTEM_FOLDERS, *self._session.profile.header_folders]


@cache
def _is_the_compilers(name: bytes) -> bool:
    """Whether the compiler, or one of its own headers or ROCm's, may define a macro."""
    return bool(_PREDEFINED.fullmatch(display(name))) or name in header_words()


def _defined_in(header: str) -> list[bytes]:
    with suppress(OSError):  # a header that was sought in vain has a stamp too
        return _DEFINITION.findall(Path(header).read_bytes())
    return []
