"""What ROCm's headers require of a build: a compiler, a C++ standard, and libraries to link."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from itertools import repeat
from typing import Any

from astport.launcher.compiling import OLD_STANDARDS
from astport.target.behaviour import BEHAVIOUR
from astport.target.catalog import Catalog
from astport.target.catalog.table import parse_version

COMPAT_STANDARD: int = BEHAVIOUR["builds"]["compat-standard"]
LIBRARIES: dict[str, dict[str, Any]] = BEHAVIOUR["builds"]["libraries"]
# The link name in ROCm of each of CUDA's libraries. It is empty for one that ROCm lacks.
CUDA_LIBRARIES = {old: name for name, library in LIBRARIES.items() for old in library["replaces"]}
CUDA_LIBRARIES |= dict.fromkeys(BEHAVIOUR["builds"]["lacking"], "")


def ported_headers(catalog: Catalog, names: Iterable[str]) -> set[str]:
    """The names that these includes have in the port."""
    symbols = ((name, catalog.header(name)) for name in names)
    return {(symbol and symbol.hip_name) or name for name, symbol in symbols}


def least_standard(catalog: Catalog, headers: Collection[str]) -> int:
    """The oldest standard under which these headers of ROCm compile, such as 17. 0 if any will do."""
    release = parse_version(catalog.rocm)
    rows = (row for row in BEHAVIOUR["builds"]["standards"] if parse_version(row["since"]) <= release)
    return max((row["standard"] for row in rows if _has_any(headers, row["headers"])), default=0)


def standard_of(dialect: Sequence[str]) -> int:
    """The C++ standard that these flags choose, such as 17, the default. 20 stands for later ones too."""
    years = [flag.partition("++")[2] for flag in dialect if "++" in flag] or ["17"]
    return OLD_STANDARDS.get(years[-1], 17 if years[-1][:1] == "1" else 20)


def libraries_for(headers: Collection[str], linked: Iterable[str]) -> list[str]:
    """The link names of a port that includes these headers of ROCm, and whose CUDA build `linked` those."""
    included = (name for name, library in LIBRARIES.items() if _has_any(headers, library["headers"]))
    replaced = filter(None, (CUDA_LIBRARIES.get(name, name) for name in linked))
    return list(dict.fromkeys((*replaced, *included)))


def clang_of(release: str) -> int:
    """The major version of the clang that a release of ROCm ships, or the nearest one before it."""
    shipped: dict[str, int] = BEHAVIOUR["builds"]["clang"]
    versions = (clang for since, clang in shipped.items() if parse_version(since) <= parse_version(release))
    return max(versions, default=min(shipped.values()))


def _has_any(headers: Collection[str], beginnings: Sequence[str]) -> bool:
    return any(map(str.startswith, headers, repeat(tuple(beginnings))))
