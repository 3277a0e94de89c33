"""Reads, from one file, the signs that its project has been ported to HIP already."""

from __future__ import annotations

import re
from typing import NamedTuple

from astport.model import Span
from astport.semantics.platforms import HIP_COMPILER_MACROS, Platforms
from astport.target.catalog import Catalog
from astport.text import Macro, is_identifier
from astport.text.conditions import integer_value

# A few such macros patch holes that a translator leaves. This many take the translator's place.
_NAMES_OF_A_SHIM = 5
_NAMED_FOR_AMD = re.compile(rb"(?:\w*_)?(?:HIP|HIPCC|ROCM|AMD)(?:_\w*)?")


class HipPath(NamedTuple):
    """A place in the project's own HIP code."""

    span: Span
    is_taken: bool
    switches: frozenset[bytes]  # those that would turn it on


class OwnPort(NamedTuple):
    tested: frozenset[bytes] = frozenset()  # the macros in its conditions
    includes: dict[int, HipPath] = {}  # noqa: RUF012 (never changed). By the offset of the header's name
    shim: HipPath | None = None  # where it includes HIP's runtime and gives it CUDA's names
    amd_macros: frozenset[bytes] = frozenset()  # named for AMD, and defined only in HIP paths
    implied: frozenset[bytes] = frozenset()  # those of them that every AMD build defines
    detects_compilers: bool = False
    wants_hip_compiler: bool = False  # its HIP path is closed to a plain C++ compiler


def read_own_port(platforms: Platforms, catalog: Catalog) -> OwnPort:
    source = platforms.source

    def path_at(span: Span) -> HipPath:
        return HipPath(span, platforms.taken_on_amd(span.start), platforms.switches_around(span.start))

    live = [macro for macro in source.macros if not platforms.nvidia_only(macro.directive.span.start)]
    aliases = [macro for macro in live if _is_alias(platforms, macro, catalog)]
    is_shim = len(aliases) >= _NAMES_OF_A_SHIM and any(
        include.name == b"hip/hip_runtime.h" for include in source.includes
    )
    amd_macros = {macro.name for macro in live if _NAMED_FOR_AMD.fullmatch(macro.name)}
    amd_macros -= {macro.name for macro in live if not platforms.amd_only(macro.directive.span.start)}
    conditions = (platforms.tested(group) for group in platforms.groups if group[0] is not source.guard)
    amd_includes = (include.span for include in source.includes if platforms.amd_only(include.span.start))
    implied = (macro.name for macro in live if macro.name in amd_macros and _is_implied(platforms, macro))
    return OwnPort(
        tested=frozenset(filter(is_identifier, set().union(*conditions))),
        includes={span.start: path_at(span) for span in amd_includes},
        shim=path_at(source.span(aliases[0].directive.operands.start)) if is_shim else None,
        amd_macros=frozenset(amd_macros),
        implied=frozenset(implied),
        detects_compilers=platforms.detects_compilers,
        wants_hip_compiler=bool(source.find(*HIP_COMPILER_MACROS)) and not platforms.detects_compilers,
    )


def _is_alias(platforms: Platforms, macro: Macro, catalog: Catalog) -> bool:
    """`#define cudaMalloc hipMalloc`."""
    body = platforms.source.run(macro.body)
    return bool(body and body[0].startswith(b"hip") and catalog.get(macro.name.decode("latin-1")))


def _is_implied(platforms: Platforms, macro: Macro) -> bool:
    """`#define USE_HIP 1`, right under a condition that AMD meets."""
    body = platforms.source.run(macro.body)
    branch = platforms.source.branch_at(macro.directive.span.start)
    if branch is None or branch.parent not in (None, platforms.source.guard):
        return False
    is_true = not body or (len(body) == 1 and integer_value(body[0]) == 1)
    return is_true and platforms.takes(branch)
