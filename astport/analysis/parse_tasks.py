"""What a worker does for the parser: precompiling headers, and parsing a unit."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from astport.analysis.fragment_order import reliance_on_order
from astport.analysis.host_compiler import suits_gcc
from astport.analysis.kernel_assembly import kernel_assembly
from astport.analysis.lookups import (
    SYSTEM_FOLDERS,
    Lookups,
    listing,
    look_up,
    sought_by_libraries,
)
from astport.analysis.session import Session
from astport.analysis.units import Analysis
from astport.analysis.worker import Failure
from astport.frontend.requests import Environment, ParsedUnit, Precompiled, UnitRequest, Watch
from astport.model.stamps import Stamp
from astport.passes.call_graph import CallGraph
from astport.passes.libraries.merged_types import rival_overloads
from astport.passes.libraries.void_handles import collisions_across_files
from astport.target.behaviour import HALVES, VECTORS
from astport.target.toolkit import Toolkit
from astport.tree.nodes import ErrorKind, NameUse, Origin, Role

_listing = cache(listing)  # in a worker, which lives for one run
_WATCHED_TYPES = frozenset((*HALVES, *VECTORS, "dim3"))


class SharedHeader(NamedTuple):
    header: Precompiled
    lookups: Lookups


def precompile_headers(
    session: Session,
    environment: Environment,
    headers: Sequence[str],
    base: Precompiled | None,
    stand_ins: str,
) -> SharedHeader | str:
    from astport.frontend.parse import NoParse, precompile

    try:
        header = precompile(environment, headers, base, stand_ins, session.cache)
    except NoParse as error:
        return str(error)
    names = _sought(environment, header.stamps[len(base.stamps) if base else 0 :], base)
    lookups = look_up((*environment.installed_folders, *SYSTEM_FOLDERS), names, _listing)
    return SharedHeader(header._replace(sought=names), lookups)


def _sought(environment: Environment, stamps: Sequence[Stamp], base: Precompiled | None) -> frozenset[str]:
    names = sought_by_libraries((path for path, _, _ in stamps), environment.toolkit.folders)
    return names | base.sought if base else names


def analyse(
    session: Session,
    request: UnitRequest,
    base: Precompiled | None,
    prelude: Precompiled | None,
    stand_ins: str,
) -> Analysis | Failure:
    from astport.frontend.parse import NoParse, parse_unit

    # Precompiled headers come before the project's own text. If that order causes errors, do without.
    environment = request.environment
    own_folders = [folder for flag, folder in pairwise(request.flags) if flag in ("-I", "-iquote")]
    # The unit's own folders may have a header that the precompiled ones sought without them.
    is_shadowed = base and base.headers and look_up(own_folders, base.sought, _listing).found
    attempts = [prelude] if is_shadowed else list(dict.fromkeys((base, prelude)))
    for attempt in attempts:
        try:
            found = parse_unit(
                request, attempt, stand_ins, Watch(session.interests.watched, _WATCHED_TYPES), session.cache
            )
        except NoParse as error:
            if attempt is attempts[-1]:
                return Failure(str(error))
            continue
        if not any(error.kind is ErrorKind.CLASH for error in found.errors):
            break
    folders = (*own_folders, *environment.installed_folders, *SYSTEM_FOLDERS)
    lookups = look_up(folders, _sought(environment, found.stamps, base), _listing)
    analysis = _analysis(found, environment.toolkit, attempt, session)
    is_in_doubt = environment.language != "cuda" and bool(found.errors)
    return analysis._replace(lookups=lookups, suits_gcc=is_in_doubt and suits_gcc(request, stand_ins))


def _analysis(found: ParsedUnit, toolkit: Toolkit, base: Precompiled | None, session: Session) -> Analysis:
    uses = (node for file in found.files.values() for node in file.nodes if isinstance(node, NameUse))
    declared = (use.declaration for use in uses if use.role is Role.DECLARED)
    own = {(each.name, each.is_global) for each in declared if each and each.origin is Origin.PROJECT}
    functions = [each for each in found.functions if not each.context.is_instantiation]
    graph = CallGraph(functions)
    headers = {path for path, _, _ in (*found.stamps, *(base.stamps if base else ()))}
    has_wmma = f"{toolkit.folders[0]}/mma.h" in headers
    lacks_a_header = any(error.kind is ErrorKind.MISSING_HEADER for error in found.errors)
    return Analysis(
        files={
            path: session.cache.deposit(file) for path, file in found.files.items() if file.nodes or file.live
        },
        declared=tuple(sorted(own)),
        functions=tuple(sorted(graph.summaries())),
        kernels=kernel_assembly(found, graph),
        fragment_order=reliance_on_order(found.functions) if has_wmma else None,
        overloads=tuple(sorted(rival_overloads(functions, session.target.catalog))),
        handle_collisions=collisions_across_files(functions, session.target.catalog),
        computed_includes=tuple((path, os.path.normpath(header)) for path, header in found.computed_includes),
        cuda_version=toolkit.version,
        has_driver_header=lacks_a_header or f"{toolkit.folders[0]}/cuda.h" in headers,
        stamps=found.stamps,
        files_with_errors=frozenset(error.context.path for error in found.errors),
    )
