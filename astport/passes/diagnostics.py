"""Reports the errors of the parse that no other pass mends or explains."""

from __future__ import annotations

import re
from collections.abc import Iterator

from astport.model import Finding, Span, codes
from astport.passes.base import Pass
from astport.semantics.view import View
from astport.text.facts import Diagnostic

_QUOTED = re.compile(r"'([\w:]+)'")
_NAMESPACE = re.compile(r" in namespace '([\w:]+)'")
_UNKNOWN_NAME = re.compile(
    r"use of undeclared|unknown type name|no (template|member|type) named|call to undeclared"
)
_ROCM_HEADER = re.compile(r"(hip|roc|miopen|rccl)\w*(/|\.h)")


def run(view: View) -> Iterator[Finding]:
    source = view.source
    # CUDA has removed some names that HIP still has, and one unknown name upsets its whole line.
    explained = {
        source.line_of(error.offset) for error in view.facts.all(Diagnostic) if _is_catalogued(view, error)
    }
    for error in view.facts.all(Diagnostic):
        span = source.span(source.token_at(error.offset)) if error.offset else Span(0, 0)
        if header := error.missing_header:
            if not view.catalog.header(header) and not _ROCM_HEADER.match(header):
                yield source.finding(codes.MISSING_HEADER, span, header, f"`{header}` was not found")
        elif source.line_of(error.offset) not in explained and not view.profile.is_harmless(error.message):
            yield source.finding(codes.PARSE_ERROR, span, source.path.name, error.message)


def _is_catalogued(view: View, error: Diagnostic) -> bool:
    """Whether the error is only that these CUDA headers lack a catalogued name, or one of HIP's."""
    quoted = _QUOTED.search(error.message) if _UNKNOWN_NAME.match(error.message) else None
    if quoted is None:
        return False
    scope = _NAMESPACE.search(error.message)
    name = f"{scope[1]}::{quoted[1]}" if scope else quoted[1]
    return bool(view.catalog.get(name)) or name.lower().startswith(("hip", "__hip")) or name == "astport"


PASS = Pass("diagnostics", "Reports parse errors and missing headers", run, is_general=True)
