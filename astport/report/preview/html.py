"""The preview as one HTML page. It carries each file as JSON, and draws only what is on the screen."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from astport.model import Finding, Fix, display
from astport.model.plan import Plan
from astport.report.audit.result import marked, severity_counts
from astport.report.page import render_page
from astport.report.preview.change import Change, Line
from astport.report.words import printable, relative

_Json = dict[str, object]


def render(plan: Plan, changes: Sequence[Change]) -> str:
    findings: dict[Path, list[Finding]] = defaultdict(list)
    for finding in plan.findings:
        findings[finding.path].append(finding)
    numbers = {change.file.source: number for number, change in enumerate(changes)}
    passes: Counter[str] = Counter()
    entries: list[_Json] = []
    contents: list[_Json] = []

    def add(path: Path, entry: _Json, content: _Json) -> None:
        found = findings.pop(path, [])
        entries.append({"name": _name(path, plan), "severities": severity_counts(found), **entry})
        contents.append({"findings": [*map(_finding, found)], **content})

    for change in changes:
        file = change.file
        edits = Counter(fix.pass_name for fix in _fixes(change))
        passes += edits
        entry: _Json = {
            "output": file.output and _name(file.output, plan),
            "verdict": file.verdict,
            "why": file.why,
            "unit": file.is_unit,
            "includes": [numbers[header] for header in file.includes if header in numbers],
            "passes": edits,
        }
        add(file.source, entry, _content(change))
    for path, text in plan.generated.items():
        add(path, {"verdict": "new", "why": "astport supplies this file"}, {"text": display(text)})
    for path in list(findings):
        add(path, {"verdict": "outside", "why": "it is not one of the files that are ported"}, {})
    return render_page(
        "preview.html.j2",
        plan=plan,
        entries=entries,
        contents=contents,
        passes=passes.most_common(),
        severities=severity_counts(plan.findings),
    )


def _name(path: Path, plan: Plan) -> str:
    return printable(relative(path, plan.root if path.is_relative_to(plan.root) else plan.out.parent))


def _fixes(change: Change) -> list[Fix]:
    return list({id(mark.fix): mark.fix for mark in change.marks}.values())


def _content(change: Change) -> _Json:
    fixes = _fixes(change)
    numbers = {id(fix): number for number, fix in enumerate(fixes)}

    def pieces(line: Line | None) -> list[object] | None:
        if line is None:
            return None
        return [[text, numbers[id(fix)]] if fix else text for text, fix in line.pieces]

    return {
        "text": display(change.file.original),
        "fixes": [{"pass": fix.pass_name, "reason": fix.reason, "typed": fix.typed} for fix in fixes],
        "blocks": [
            {"at": block.old.start, "rows": [(pieces(old), pieces(new)) for old, new in change.rows(block)]}
            for block in change.blocks
        ],
    }


def _finding(finding: Finding) -> _Json:
    line, start, end = marked(finding)
    return {
        "line": finding.line,
        "parts": (line[:start], line[start:end], line[end:]),
        "code": finding.code,
        "severity": finding.severity,
        "message": finding.message,
        "advice": finding.advice,
    }
