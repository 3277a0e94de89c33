"""What the drop-in prints."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence

from astport.integrations.torch.record import Remark
from astport.integrations.torch.result import HipifyResult
from astport.model import Severity, codes
from astport.report.words import printable

_MOST_SHOWN = 10
# The build's own flags are unknown here, so these may be no fault of the code.
_PARSE_TROUBLE = (codes.PARSE_ERROR.name, codes.MISSING_HEADER.name)


def print_progress(results: Mapping[str, HipifyResult]) -> None:
    for path, result in results.items():
        if result.hipified_path is not None:
            print(printable(f"{path} -> {result.hipified_path} {result.status}"), flush=True)


def print_warnings(remarks: Sequence[Remark]) -> None:
    """Whatever the caller asked to see, the compiler gets nothing doubtful in silence."""
    trouble = [remark for remark in remarks if remark.code in _PARSE_TROUBLE]
    blockers = [
        each for each in remarks if each.severity == Severity.BLOCKER and each.code not in _PARSE_TROUBLE
    ]
    lines = [_line(remark) for remark in blockers[:_MOST_SHOWN]]
    if len(blockers) > _MOST_SHOWN:
        lines.append(f"blockers that are not shown: {len(blockers) - _MOST_SHOWN}")
    if trouble:
        lines.append(_line(trouble[0]))
        lines.append(f"places that did not parse, and were ported from tokens alone: {len(trouble)}")
    if reviews := sum(remark.severity == Severity.REVIEW for remark in remarks):
        lines.append(f"places to review, which `astport audit --profile pytorch` lists: {reviews}")
    for line in lines:
        print(f"astport: {printable(line)}", file=sys.stderr)


def print_details(remarks: Sequence[Remark]) -> None:
    unsupported = [remark for remark in remarks if remark.code == codes.HIP_UNSUPPORTED.name]
    names = sorted({remark.symbol for remark in unsupported})
    launches = [remark for remark in remarks if not remark.code]
    print(f"Total number of unsupported CUDA function calls: {len(names)}")
    print(printable(", ".join(names)))
    _print_places(unsupported)
    print(f"\nTotal number of replaced kernel launches: {len(launches)}")
    _print_places(launches)


def _print_places(remarks: Sequence[Remark]) -> None:
    for remark in remarks:
        print(printable(f"  {remark.path}:{remark.line}: {remark.symbol}"))


def _line(remark: Remark) -> str:
    return f"{remark.path}:{remark.line}: {remark.code}: {remark.message}"
