"""The choices that hold for whole units, each made once from evidence that the passes then show."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from astport.analysis.index import Index
from astport.analysis.units import Unit
from astport.model.plan import COMPAT_FOLDER
from astport.passes.context import WidthUse
from astport.passes.device.warp_width import WARP_WORDS, WidthFlow
from astport.text import Source
from astport.text.macros import Macros
from astport.tree.parser import parse
from astport.tree.reader import Surroundings, Syntax


class WarpWidths(NamedTuple):
    native: frozenset[Unit]  # the units whose warps have the hardware's width
    evidence: Mapping[str, tuple[WidthUse, ...]]  # by file


def choose_warp_widths(index: Index, chosen: str | None, read: Callable[[str], bytes | None]) -> WarpWidths:
    """Host code follows, if all device code agrees."""

    @cache
    def parsed(path: str) -> tuple[Syntax, Macros]:
        macros = Macros(chain(*index.scans[path].macros.values()))
        return parse(Source(Path(path), read(path) or b""), Surroundings(macros)), macros

    evidence = {}
    for path, scan in index.scans.items():
        # After a port in place, the units reach the compat headers, which serve either width.
        if scan.width_uses and chosen != "native" and f"/{COMPAT_FOLDER}/" not in path:
            files = dict.fromkeys(
                each
                for unit in index.units
                if path in unit.reach.ported
                for each in (path, *unit.reach.files)
            )
            own = {name.decode("latin-1") for each in files for name in index.scans[each].plain_macros}
            uses = [
                use
                if use.is_certain
                else use._replace(is_certain=_counts_lanes(use, list(files), index, parsed))
                for use in scan.width_uses
                if not (use.is_certain and use.name in own)
            ]
            has_warps = any(not WARP_WORDS.isdisjoint(index.scans[each].words) for each in files)
            evidence[path] = tuple(
                use for use in uses if use.is_certain or (use.has_32 and has_warps and not use.is_local)
            )
    if chosen:
        return WarpWidths(frozenset(index.units if chosen == "native" else ()), evidence)
    wide = {
        path for path, uses in evidence.items() if any(use.is_certain and use.is_compiled for use in uses)
    }
    native = {unit for unit in index.units if not wide.isdisjoint(unit.reach.ported)}
    on_device = {unit for unit in index.units if unit.command.language == "cuda"}
    return WarpWidths(frozenset(index.units if on_device and on_device <= native else native), evidence)


def _counts_lanes(
    use: WidthUse, files: list[str], index: Index, parsed: Callable[[str], tuple[Syntax, Macros]]
) -> bool:
    """Whether a constant serves as a warp's width. Each round finds more names for it, or is the last."""
    flow, searched = WidthFlow(use), set[str]()
    while fresh := {name.encode("latin-1") for name in flow.names - searched}:
        searched |= flow.names
        if any(
            flow.reaches_lanes(*parsed(path))
            for path in files
            if not fresh.isdisjoint(index.scans[path].words)
        ):
            return True
    return False
