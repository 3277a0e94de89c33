"""Turns clang's errors in the project's files into facts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from astport.frontend.declarations import Owners
from astport.frontend.libclang import SPELLED, WRITTEN, cindex, locate
from astport.text.facts import Diagnostic

# These come of parsing device code for the host, and say nothing of the code.
_ARTEFACTS = re.compile(
    r"in asm\b|invalid (input|output) constraint|needs target feature|requires target feature"
)
_MACRO_HEAD = re.compile(rb"\s*#\s*define\s+\w+(\([^)]*\))?\s*")


def read_errors(owners: Owners) -> Iterator[tuple[str, Diagnostic]]:
    for error in _errors(owners.unit):
        if _ARTEFACTS.search(error.spelling):
            continue
        handle, offset = locate(SPELLED, error.location)
        file = owners.file(handle)
        if file is None or _blames_user(error, file.text, offset):
            handle, offset = locate(WRITTEN, error.location)
            file = owners.file(handle)
        if file:
            yield file.path, Diagnostic(offset, error.option, error.spelling)


def _blames_user(error: Any, text: bytes, offset: int) -> bool:
    """A narrowed value that starts with a macro is mended in the braces that hold it, not in the macro."""
    return "narrowing" in error.option and bool(
        _MACRO_HEAD.fullmatch(text, text.rfind(b"\n", 0, offset) + 1, offset)
    )


def missing_headers(unit: Any) -> set[str]:
    """Those that were not found, whichever file includes them."""
    errors = (Diagnostic(0, error.option, error.spelling) for error in _errors(unit))
    return {error.missing_header for error in errors if error.missing_header}


def first_error(unit: Any) -> str | None:
    return next((error.spelling for error in _errors(unit)), None)


def _errors(unit: Any) -> Iterator[Any]:
    return (each for each in unit.diagnostics if each.severity >= cindex.Diagnostic.Error)
