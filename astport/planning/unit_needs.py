"""What each unit of a port needs of its build, beyond the command that compiled it as CUDA."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from astport.analysis.index import Index
from astport.model.plan import UnitNeeds
from astport.passes.preprocessor.guards import TARGET_HEADER
from astport.planning.compat_bundle import highest_sm
from astport.target.behaviour import BEHAVIOUR
from astport.target.catalog import Catalog
from astport.target.catalog.spelling import translated
from astport.target.target import Target

_HIP_ONLY_HEADERS = tuple(map(str.encode, BEHAVIOUR["rocm"]["hip-only-headers"]))


def unit_needs(index: Index, target: Target, headers: Mapping[str, Sequence[str]]) -> Iterator[UnitNeeds]:
    """`headers` holds those that each edited file asks for."""
    default_sm = highest_sm(index.units)
    for unit in index.units:
        command, reach = unit.command, unit.reach
        as_hip = command.language == "c++" and (
            any(index.scans[path].own_port.wants_hip_compiler for path in reach.files)
            or any(mention.name.startswith(_HIP_ONLY_HEADERS) for mention, _ in reach.outside)
        )
        flags = [f"-D{macro.decode()}" for macro in (*target.amd_macros, *sorted(index.hip.switches))]
        if command.language == "cuda":
            if index.hip.commands and command in index.hip.commands:
                flags.append("-D__HIP_PLATFORM_AMD__=1")  # it may be tested before HIP's headers define it
            if command.sm != default_sm and any(
                TARGET_HEADER in headers.get(path, ()) for path in reach.files
            ):
                flags.append(f"-DASTPORT_CUDA_SM={10 * command.sm}")
        command = replace(
            command, macros=tuple(_translated_macro(target.catalog, each) for each in command.macros)
        )
        yield UnitNeeds(command, as_hip, tuple(flag for flag in flags if flag not in command.macros))


def _translated_macro(catalog: Catalog, macro: str) -> str:
    """`-DSTREAM=cudaStreamPerThread` holds code too."""
    name, equals, value = macro.partition("=")
    return macro if not value or '"' in value else name + equals + (translated(catalog, value) or value)
