"""What a profile holds."""

from __future__ import annotations

import os
import re
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from astport.target.profile.naming import Naming

PLACEHOLDER = re.compile(r"\$(\d+)")
_NAME = re.compile(r"[A-Za-z_]\w*")


@dataclass(frozen=True)
class Profile:
    """With no field given, it changes nothing."""

    files: tuple[Path, ...] = ()  # those that it was read from
    libs: str = "hip"
    mappings: tuple[Path, ...] = ()
    amd_macros: tuple[str, ...] = ()
    renames: Mapping[str, str] = field(default_factory=dict)
    calls: Mapping[str, str] = field(default_factory=dict)
    substitutions: Mapping[str, str] = field(default_factory=dict)  # from hipify_torch's custom maps
    includes: Mapping[str, str] = field(default_factory=dict)
    renamed_includes: tuple[str, ...] = ()  # globs; these headers' equivalents are named by `naming`
    runtime_words: tuple[str, ...] = ()  # a header that has one gets the runtime header
    hardware_widths: tuple[str, ...] = ()  # names that stand for the hardware's warp width
    warp_helpers: Mapping[str, str] = field(default_factory=dict)  # a library's, and those for 32 lanes
    wavefront_functions: tuple[str, ...] = ()  # a library's, which have no version for 32 lanes
    fence: tuple[str, ...] = ()
    naming: Naming | None = None
    standard: str = ""  # for the parse of a unit whose command names none
    package_headers: tuple[str, ...] = ()  # for the parse: include folders inside Python packages
    heavy_headers: tuple[str, ...] = ()  # for the parse: each is precompiled by itself
    hipified_headers: tuple[str, ...] = ()  # for the parse: globs of those that a ROCm build rewrites
    harmless_errors: tuple[str, ...] = ()  # for the parse: globs of messages that the real build never gets
    stand_ins: tuple[Path, ...] = ()  # for the parse: folders that are searched last

    def is_fenced(self, path: str) -> bool:
        """A glob matches the end of the path, from any folder on."""
        return any(fnmatchcase(path, os.path.join("*", glob)) for glob in self.fence)

    def is_harmless(self, error: str) -> bool:
        return any(fnmatchcase(error, glob) for glob in self.harmless_errors)

    def hip_include(self, name: str) -> str:
        """The equivalent of a header that is not the project's, as an #include spells both."""
        if name in self.includes:
            return self.includes[name]
        if self.naming and any(fnmatchcase(name, glob) for glob in self.renamed_includes):
            return self.naming.of(name)
        return name

    def renamed(self, text: str) -> str:
        """For a type that a pass spells out itself."""
        return _NAME.sub(lambda found: self.renames.get(found[0], found[0]), text)

    @cached_property
    def old_names(self) -> frozenset[bytes]:
        """The last component of each name that is renamed."""
        return frozenset(name.rpartition("::")[2].encode() for name in self.renames)

    @cached_property
    def helpers_as_written(self) -> dict[str, str]:
        """The full name of each warp helper, by every name that it has in or outside its namespace."""
        return {
            name.split("::", dropped)[-1]: name
            for name in self.warp_helpers
            for dropped in range(name.count("::") + 1)
        }

    @cached_property
    def rivals(self) -> dict[bytes, frozenset[bytes]]:
        """For each plain name that is renamed: its new name, and the others that get the same."""
        by_new_name: dict[str, set[bytes]] = {}
        for old, new in self.renames.items():
            by_new_name.setdefault(new, {new.encode()}).add(old.encode())
        return {
            old.encode(): frozenset(by_new_name[new] - {old.encode()}) for old, new in self.renames.items()
        }

    @cached_property
    def watched(self) -> frozenset[bytes]:
        """The names whose declarations tell of a collision, and those whose calls are replaced."""
        return frozenset(self.rivals).union(
            *self.rivals.values(), (name.rpartition(":")[2].encode() for name in self.calls)
        )

    @cached_property
    def header_folders(self) -> tuple[str, ...]:
        """The folders that the project's build adds, as far as they are installed. Nothing is imported."""
        folders: list[str] = []
        for place in self.package_headers:
            package, _, inside = place.partition("/")
            spec = find_spec(package)
            roots = (spec and spec.submodule_search_locations) or ()
            folders += (os.path.join(root, inside) for root in roots)
        if self.package_headers:
            folders.append(sysconfig.get_path("include"))
        return tuple(filter(os.path.isdir, [*folders, *map(str, self.stand_ins)]))
