"""Which files a call of `hipify` is about."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

from astport.integrations.torch.result import has_marker
from astport.model.plan import COMPAT_FOLDER, STATE_FOLDER

_SKIPPED_AT_THE_TOP = (".git", "build", "third_party")
_PACKAGE = re.compile(r".*/(?:site|dist)-packages/[^/]+")
# The headers by which a folder is known.
_OF_ROCM = ("hip/hip_version.h",)
_OF_TORCH = ("ATen/ATen.h", "torch/all.h")
_OF_OTHER_PACKAGES = ("pybind11/pybind11.h", "numpy/arrayobject.h", "cuda_runtime_api.h")


@dataclass(frozen=True)
class Scope:
    """Its patterns match whole paths, and `*` matches a slash too."""

    includes: tuple[str, ...]
    ignores: tuple[str, ...]
    named: tuple[str, ...]  # these are in whatever the patterns say
    system: tuple[str, ...]  # include folders that are only read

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


def sort_folders(folders: Iterable[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The project's include folders, and the toolchain's. ROCm's is of no use in a parse of CUDA."""
    folders = [folder for folder in folders if not _has_any(folder, _OF_ROCM)]
    system = [
        folder
        for folder in folders
        if _has_any(folder, _OF_TORCH) or (_PACKAGE.match(folder) and _has_any(folder, _OF_OTHER_PACKAGES))
    ]
    return tuple(folder for folder in folders if folder not in system), tuple(system)


def _has_any(folder: str, names: Iterable[str]) -> bool:
    return any(os.path.isfile(os.path.join(folder, name)) for name in names)


def packages_of(paths: Iterable[str]) -> tuple[str, ...]:
    """The installed packages that hold these paths. A just-in-time build ports them where they are."""
    return tuple(sorted({package[0] for path in paths if (package := _PACKAGE.match(path))}))


def _any_matches(text: str, patterns: Sequence[str]) -> bool:
    # A folder's name may hold brackets, which callers do not escape.
    return any(
        fnmatchcase(text, pattern) or fnmatchcase(text, pattern.replace("[", "[[]")) for pattern in patterns
    )
