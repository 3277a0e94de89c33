"""The outputs that have no source: the compat headers that a port uses, and its compile database."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from astport.analysis.own_port import HipSurvey
from astport.analysis.scan import Scans
from astport.analysis.session import Session
from astport.analysis.units import Unit, newest_cuda
from astport.builds.database import hip_entry
from astport.model.closure import reachable
from astport.model.paths import COMPAT_HEADERS
from astport.passes.guards import TARGET_HEADER
from astport.planning.layout import Layout
from astport.semantics.twins import translated

_SIBLING = re.compile(rb'^\s*#\s*include "([\w./]+)"', re.MULTILINE)
# ROCm's twins of these headers compile only as HIP, though CUDA's are also plain C++.
_HIP_ONLY_HEADERS = (
    b"thrust/",
    b"cub/",
    b"cooperative_groups",
    b"curand_kernel.h",
    b"cuda_bf16.h",
    b"cuda_fp8.h",
)


@cache
def _compat_text(name: str) -> bytes:
    return (COMPAT_HEADERS / name).read_bytes()


def compat_closure(needs: Iterable[str]) -> set[str]:
    """The compat headers among these needs, and those that they include."""
    own = (need for need in needs if not need.startswith("<"))
    return set(reachable(own, _included_by))


def _included_by(name: str) -> list[str]:
    folder = posixpath.dirname(name)
    return [posixpath.normpath(f"{folder}/{each.decode()}") for each in _SIBLING.findall(_compat_text(name))]


def highest_sm(units: Sequence[Unit]) -> int:
    on_device = [unit.command.sm for unit in units if unit.command.language == "cuda"]
    return max(on_device or [unit.command.sm for unit in units])


def compat_headers(needs: Iterable[str], units: Sequence[Unit]) -> dict[str, bytes]:
    headers = {name: _compat_text(name) for name in sorted(compat_closure(needs))}
    if TARGET_HEADER in headers:
        version = newest_cuda(units)
        for macro, value in (
            (b"ASTPORT_CUDA_SM", 10 * highest_sm(units)),
            (b"ASTPORT_CUDA_VERSION", version),
        ):
            definition = b"#define %s " % macro
            headers[TARGET_HEADER] = re.sub(
                definition + rb"\d+", definition + b"%d" % value, headers[TARGET_HEADER]
            )
    return headers


def ported_database(
    session: Session,
    units: Sequence[Unit],
    scans: Scans,
    layout: Layout,
    locate: Callable[[str], str],
    needs: Mapping[str, Sequence[str]],
    *,
    survey: HipSurvey,
) -> bytes:
    """`locate` gives the place in the port of a file or a folder. `needs` holds each edited file's."""
    default_sm = highest_sm(units)
    relocate = cache(lambda path: Path(locate(str(path))))
    out = Path(layout.out)
    entries = []
    for unit in units:
        command, reach = unit.command, unit.reach
        as_hip = command.language == "c++" and (
            any(scans[path].own_port.wants_hip_compiler for path in reach.files)
            or any(mention.name.startswith(_HIP_ONLY_HEADERS) for mention, _ in reach.outside)
        )
        extra = [f"-D{macro.decode()}" for macro in (*session.target.amd_macros, *sorted(survey.switches))]
        if unit in survey.hip_units and command.language == "cuda":
            # It may be tested before any of HIP's headers defines it.
            extra.append("-D__HIP_PLATFORM_AMD__=1")
        if (
            command.language == "cuda"
            and command.sm != default_sm
            and any(TARGET_HEADER in needs.get(path, ()) for path in reach.files)
        ):
            extra.append(f"-DASTPORT_CUDA_SM={10 * command.sm}")
        command = replace(
            command, macros=tuple(_translated_macro(session, macro) for macro in command.macros)
        )
        extra = [flag for flag in extra if flag not in command.macros]
        entries.append(
            hip_entry(
                command,
                relocate,
                relocate(command.source),
                out,
                session.options.arch,
                as_hip=as_hip,
                extra=extra,
            )
        )
    return json.dumps(entries, indent=1).encode() + b"\n"


def _translated_macro(session: Session, macro: str) -> str:
    """`-DSTREAM=cudaStreamPerThread` holds code too."""
    name, equals, value = macro.partition("=")
    if not value or '"' in value:
        return macro
    return name + equals + (translated(session.target.catalog, value) or value)
