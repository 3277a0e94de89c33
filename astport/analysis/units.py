"""Finds the files that each unit reaches."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from astport.analysis.resolver import Reach, Resolver, Steps
from astport.analysis.scan import Scans
from astport.inputs import Command
from astport.target.toolkit import wheel_toolkit


@dataclass(eq=False)
class Unit:
    command: Command
    reach: Reach = field(default_factory=Reach)
    computed_includes: dict[str, list[str]] = field(default_factory=dict)
    # What its parse gave:
    facts: dict[str, bytes] = field(default_factory=dict)  # each file's, pickled
    declared: tuple[tuple[str, bool], ...] = ()  # the project's own watched names, and whether global
    cuda_version: int = 0
    has_driver_header: bool = True
    failure: str = ""

    @property
    def source(self) -> str:
        return self.reach.files[0]


def newest_cuda(units: Sequence[Unit]) -> int:
    """The toolkit's version, as CUDART_VERSION has it. Units that were not parsed know none."""
    return max(unit.cuda_version for unit in units) or wheel_toolkit().version


def follow_includes(units: Sequence[Unit], resolver: Resolver, scans: Scans) -> None:
    """Goes in waves, so that the files which one wave finds are scanned side by side."""
    unscanned: dict[str, None] = {}

    def steps_of(path: str) -> Steps:
        if path in scans:
            return scans[path].steps
        unscanned[path] = None
        return ()

    scans.fetch({str(unit.command.source) for unit in units} - scans.keys())
    while units:
        unscanned.clear()
        for unit in units:
            unit.reach = resolver.reach(unit.command, steps_of, unit.computed_includes)
        units = [unit for unit in units if not unscanned.keys().isdisjoint(unit.reach.files)]
        scans.fetch(unscanned)
