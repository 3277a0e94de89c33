"""Writes docs/findings.md from astport/model/codes.py: `python -m scripts.findings_page`."""

from pathlib import Path

from astport.model import Severity
from astport.model.codes import CODES
from astport.report.explain import SEVERITY_MEANINGS

FINDINGS_PAGE = Path(__file__).parents[1] / "docs" / "findings.md"

_INTRODUCTION = """\
# Findings

A finding names something that astport could not port, or could not prove. `translate`, `diff` and `audit`
report the same findings, and `twins` reports those whose codes begin with `TWIN_`. Codes are stable, and
`astport explain CODE` prints what this page says of one. Each is listed under its usual severity; a single
finding may have another, and more exact advice.

To accept one finding in a CUDA source, name its code in a comment on that line, or alone on the line above:

```cpp
// astport: ignore[CUDA_IN_STRING]
void* symbol = dlsym(library, "cudaMemcpy");
```

To accept all of today's findings, use a [baseline](commands.md#baselines).

This page is generated from `astport/model/codes.py` by `python -m scripts.findings_page`.
"""


def findings_page() -> str:
    lines = [_INTRODUCTION.rstrip()]
    for severity in Severity:
        lines += ["", f"## Severity `{severity}`", "", SEVERITY_MEANINGS[severity], ""]
        lines += ["| Code | Meaning | What to do |", "| --- | --- | --- |"]
        for code in sorted(CODES.values()):
            if code.severity is severity:
                cells = (f"`{code.name}`", code.meaning, code.advice)
                lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    FINDINGS_PAGE.write_text(findings_page(), encoding="utf-8")
