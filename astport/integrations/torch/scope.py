"""Which files a call of `hipify` is about."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

from astport.integrations.torch.result import has_marker
from astport.port_plan import COMPAT_FOLDER, STATE_FOLDER

_SKIPPED_AT_THE_TOP = (".git", "build", "third_party")
_PACKAGE = re.compile(r".*/(?:site|dist)-packages/(?P<name>[^/]+)")
_TOOLCHAIN_PACKAGES = ("torch", "nvidia", "_rocm_sdk_*", "pybind11", "numpy")


@dataclass(frozen=True)
class Scope:
    """Its patterns match whole paths, and `*` matches a slash too."""

    includes: tuple[str, ...]
    ignores: tuple[str, ...]
    named: tuple[str, ...]  # these are in whatever the patterns say

    def matches(self, path: str) -> bool:
        return _any_matches(path, self.includes) and not _any_matches(path, self.ignores)

    def holds(self, path: str) -> bool:
        """Whether a file may be ported. An earlier output may not."""
        if path not in self._verdicts:
            self._verdicts[path] = (path in self.named or self.matches(path)) and not has_marker(path)
        return self._verdicts[path]

    @cached_property
    def _verdicts(self) -> dict[str, bool]:
        return {}

    def walk(self, top: str, suffixes: tuple[str, ...], *, is_project: bool) -> Iterator[str]:
        for folder, folders, names in os.walk(top):
            skipped = (
                COMPAT_FOLDER,
                STATE_FOLDER,
                *(_SKIPPED_AT_THE_TOP if is_project and folder == top else ()),
            )
            folders[:] = sorted(name for name in folders if name not in skipped)
            for path in (os.path.join(folder, name) for name in sorted(names)):
                is_wanted = path.endswith(suffixes) or path in self.includes
                if is_wanted and self.matches(path) and os.path.isfile(path):
                    yield path


def is_toolchain(folder: str) -> bool:
    """Whether a folder holds the headers of PyTorch, or of what it is built with."""
    package = _PACKAGE.match(folder)
    return package is not None and _any_matches(package["name"], _TOOLCHAIN_PACKAGES)


def packages_of(paths: Iterable[str]) -> tuple[str, ...]:
    """The installed packages that hold these paths. A just-in-time build ports them where they are."""
    return tuple(sorted({package[0] for path in paths if (package := _PACKAGE.match(path))}))


def _any_matches(text: str, patterns: Sequence[str]) -> bool:
    # A folder's name may hold brackets, which callers do not escape.
    return any(
        fnmatchcase(text, pattern) or fnmatchcase(text, pattern.replace("[", "[[]")) for pattern in patterns
    )
