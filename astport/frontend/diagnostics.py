"""Turns clang's errors in the project's files into facts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from astport.frontend.declarations import Owners
from astport.frontend.libclang import SPELLED, WRITTEN, cindex, locate
from astport.model import Edit, Span
from astport.syntax.facts import Diagnostic

# These come of parsing device code for the host, and say nothing of the code.
_ARTEFACTS = re.compile(
    r"in asm\b|invalid (input|output) constraint|needs target feature|requires target feature"
)
_MACRO_HEAD = re.compile(rb"\s*#\s*define\s+\w+(\([^)]*\))?\s*")
_MOST_ERRORS = 2000


def read_errors(owners: Owners) -> Iterator[tuple[str, Diagnostic]]:
    for _, error in zip(range(_MOST_ERRORS), owners.unit.diagnostics, strict=False):
        if error.severity < cindex.Diagnostic.Error or _ARTEFACTS.search(message := _message(error)):
            continue
        for how in (SPELLED, WRITTEN):
            handle, offset = locate(how, error.location)
            if (file := owners.file(handle)) and not (
                how is SPELLED and _blames_user(error, file.text, offset)
            ):
                ranges = tuple(filter(None, (_span(extent, handle) for extent in error.ranges)))
                repairs = tuple(
                    Edit(*span, repair.value.encode())
                    for repair in error.fixits
                    if (span := _span(repair.range, handle))
                )
                yield file.path, Diagnostic(offset, error.option, message, ranges, repairs)
                break


def _blames_user(error: Any, text: bytes, offset: int) -> bool:
    """A narrowed value that starts with a macro is mended in the braces that hold it, not in the macro."""
    return "narrowing" in error.option and bool(
        _MACRO_HEAD.fullmatch(text, text.rfind(b"\n", 0, offset) + 1, offset)
    )


def _message(error: Any) -> str:
    try:
        return str(error.spelling)
    except UnicodeDecodeError as failure:  # it quotes a source that is not UTF-8
        return failure.object.decode(errors="replace")


def _span(extent: Any, file: int | None) -> Span | None:
    (first, start), (last, end) = locate(WRITTEN, extent.start), locate(WRITTEN, extent.end)
    return Span(start, end) if first == last == file else None


def first_error(unit: Any) -> str | None:
    errors = (error for error in unit.diagnostics if error.severity >= cindex.Diagnostic.Error)
    return next(map(_message, errors), None)
