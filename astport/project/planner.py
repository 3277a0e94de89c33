"""Makes the plan of a port, or recalls it if nothing that it came from has changed."""

from __future__ import annotations

import os
from dataclasses import replace

from astport import codes
from astport.cache import key_of, open_cache
from astport.compdb import Project
from astport.includes.layout import Layout
from astport.model import Progress
from astport.options import Options
from astport.port_plan import Plan
from astport.project.snapshot import Evidence
from astport.project.workshop import Workshop


def make_plan(
    project: Project, options: Options, progress: Progress | None = None, *, precompile: bool = True
) -> Plan:
    """`precompile=False` gives the same plan, slowly. It is there to prove that."""
    return plan_with_evidence(project, options, progress, precompile=precompile)[1]


def plan_with_evidence(
    project: Project,
    options: Options,
    progress: Progress | None = None,
    *,
    layout: Layout | None = None,
    precompile: bool = True,
) -> tuple[Evidence, Plan]:
    """The plan, and what it saw of the file system. `layout` takes the place of the options' own."""
    with open_cache(options.cache) as cache:
        workshop = Workshop(options, cache, progress)
        key = key_of(
            "plan",
            workshop.translation_key,
            project,
            layout or options.layout,
            os.path.abspath(options.out),
            options.root,
            options.exclude,
        )
        known: tuple[Evidence, Plan] | None = cache.load(key)
        if known and known[0].holds():
            return known[0], replace(known[1], options=workshop.options)

        from astport.project.assembly import assemble

        with workshop.pool:
            plan = assemble(workshop, project, layout, precompile=precompile)
        # A crash or a time-out may be the machine's doing, so it is not remembered.
        if options.cache and not any(finding.code == codes.PARSE_FAILED.name for finding in plan.findings):
            cache.store(key, (workshop.snapshot.evidence(), plan))
        return workshop.snapshot.evidence(), plan
