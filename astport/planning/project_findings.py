"""The findings that no pass makes, since they concern the units, the target or the project as a whole."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from astport.analysis.index import Index
from astport.analysis.session import Session
from astport.model import Finding, Span, codes, display
from astport.model.codes import Code
from astport.target.catalog import KNOWN_RELEASES, nearest_release
from astport.target.catalog.table import parse_version
from astport.text.source import Lines


def project_findings(session: Session, index: Index, reached: Iterable[str]) -> Iterator[Finding]:
    def finding(code: Code, path: str, message: str, symbol: str = "", span: Span | None = None) -> Finding:
        lines = Lines(Path(path), session.snapshot.read(path) or b"")
        return lines.finding(code, span or Span(0, 0), symbol or os.path.basename(path), message)

    for unit in index.units:
        name = os.path.basename(unit.source)
        if session.snapshot.read(unit.source) is None:
            yield finding(codes.MISSING_SOURCE, unit.source, f"`{name}` cannot be read")
        elif unit.analysis.failure:
            message = f"`{name}` was translated from its tokens alone: {unit.analysis.failure}"
            yield finding(codes.PARSE_FAILED, unit.source, message)

    sources = {unit.source for unit in index.units}
    for path in reached:
        scan = index.scans[path]
        if scan.failure and (scan.has_cuda or path in sources):
            message = f"`{os.path.basename(path)}` is not translated: {scan.failure}"
            yield finding(codes.PARSE_FAILED, path, message)

    if not index.hip.is_settled:
        message = "the conditions of the project's HIP paths depend on one another without end"
        yield finding(codes.PARSE_FAILED, index.units[0].source, message)
    if switches := ", ".join(sorted(map(display, index.hip.switches))):
        message = f"the project gives HIP these CUDA names itself, so the port defines {switches}"
        for path, shim in index.hip.shims.items():
            yield finding(codes.OWN_HIP_SWITCH, path, message, switches, shim.span)

    release = session.target.catalog.rocm
    if not parse_version(KNOWN_RELEASES[0]) <= parse_version(release) <= parse_version(KNOWN_RELEASES[-1]):
        message = f"astport does not know ROCm {release}, and takes it as {nearest_release(release)}"
        yield finding(codes.UNKNOWN_RELEASE, index.units[0].source, message, release)
