"""Reads, from one file, the signs that its project has been ported to HIP already."""

from __future__ import annotations

from typing import NamedTuple

from astport.model import Span
from astport.passes.compiler_blocks import HIP_COMPILER_MACROS, Vocabularies
from astport.passes.platforms import Platforms
from astport.target.catalog import Catalog
from astport.target.catalog.spelling import is_rocm_name
from astport.text import Macro, Source, is_identifier

# A few such macros patch holes that a translator leaves. This many take the translator's place.
_NAMES_OF_A_SHIM = 5


class HipPath(NamedTuple):
    """A place in the project's own HIP code."""

    span: Span
    is_taken: bool
    switches: frozenset[bytes]  # those that would turn it on


class OwnPort(NamedTuple):
    tested: frozenset[bytes] = frozenset()  # the macros in its conditions
    conditions: frozenset[frozenset[bytes]] = frozenset()  # the same, for each branch
    vocabularies: Vocabularies = Vocabularies()
    hip_words: frozenset[bytes] = frozenset()  # those in its HIP paths
    includes: dict[int, HipPath] = {}  # noqa: RUF012 (never changed). By the offset of the header's name
    shim: HipPath | None = None  # where it includes HIP's runtime and gives it CUDA's names
    amd_macros: frozenset[bytes] = frozenset()  # flags that only HIP paths set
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
    in_hip = {macro for macro in source.macros if platforms.amd_only(macro.directive.span.start)}
    amd_macros = {macro.name for macro in in_hip if _is_set(source, macro)}
    amd_macros -= {
        macro.name for macro in source.macros if macro not in in_hip and source.run(macro.body) != [b"0"]
    }
    conditions = frozenset(
        frozenset(filter(is_identifier, source.run(branch.directive.operands)))
        for branch in source.branches
        if branch is not source.guard
    )
    amd_includes = (include.span for include in source.includes if platforms.amd_only(include.span.start))
    implied = (macro.name for macro in live if macro.name in amd_macros and _is_implied(platforms, macro))
    return OwnPort(
        tested=frozenset().union(*conditions),
        conditions=conditions,
        vocabularies=platforms.blocks.vocabularies(),
        hip_words=frozenset(filter(is_identifier, platforms.hip_path_words())),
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
    return bool(
        body and catalog.get(macro.name.decode("latin-1")) and is_rocm_name(body[0].decode("latin-1"))
    )


def _is_set(source: Source, macro: Macro) -> bool:
    """`#define USE_HIP`, with no value, with 1, or with the compiler's own macro."""
    return macro.parameters is None and source.run(macro.body) in (
        [],
        [b"1"],
        *([word] for word in HIP_COMPILER_MACROS),
    )


def _is_implied(platforms: Platforms, macro: Macro) -> bool:
    """Whether a flag is set right under a condition that AMD meets."""
    branch = platforms.source.branch_at(macro.directive.span.start)
    is_outermost = branch is not None and branch.parent in (None, platforms.source.guard)
    return bool(branch and is_outermost and _is_set(platforms.source, macro) and platforms.takes(branch))
