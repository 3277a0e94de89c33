"""The values that every layer shares: edits, findings, commands, options and the plan."""

from astport.model.edits import Edit, Fix, Span, insert, replace, wrap
from astport.model.findings import Finding, Progress, Severity, Usage, display

__all__ = [
    "Edit",
    "Finding",
    "Fix",
    "Progress",
    "Severity",
    "Span",
    "Usage",
    "display",
    "insert",
    "replace",
    "wrap",
]
