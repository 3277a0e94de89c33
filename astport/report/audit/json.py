"""The audit for programs."""

from __future__ import annotations

import json
from pathlib import Path

from astport.model import Finding, Usage
from astport.report.audit.result import Audit, marked, severity_counts
from astport.report.words import relative

FORMAT_VERSION = 1


def render(audit: Audit) -> str:
    document = {
        "version": FORMAT_VERSION,
        "root": str(audit.root),
        "findings": [finding_record(finding, audit.root) for finding in audit.findings],
        "summary": {
            "severities": severity_counts(audit.findings),
            "accepted_by_baseline": len(audit.accepted),
            "uses": _usage(audit.usage),
            "by_library": {library: _usage(usage) for library, usage in audit.by_library.items()},
            "by_file": {relative(path, audit.root): _usage(usage) for path, usage in audit.by_file.items()},
        },
    }
    return json.dumps(document, indent=2) + "\n"


def finding_record(finding: Finding, root: Path) -> dict[str, object]:
    line, _, end = marked(finding)
    return {
        "code": finding.code,
        "severity": finding.severity,
        "symbol": finding.symbol,
        "file": relative(finding.path, root),
        "line": finding.line,
        "column": finding.column,
        "end_column": max(end + 1, finding.column),
        "source_line": line,
        "message": finding.message,
        "advice": finding.advice,
    }


def _usage(usage: Usage) -> dict[str, float]:
    return {**usage._asdict(), "share": usage.ported / usage.total if usage.total else 1.0}
