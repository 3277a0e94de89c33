"""Marks a project's function so that it wins where one of HIP's is just as good a match."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Edit, Fix, insert
from astport.passes.file import File
from astport.tree.nodes import Function

HEADER = "language/preferred_overloads.h"
_PREFERRED = b"ASTPORT_PREFERRED"


def prefer(file: File, function: Function, reason: str, *more: Edit) -> Iterator[Fix]:
    """Yields nothing for a function that has the mark."""
    written, source = file.tree.syntax(function), file.source
    token = source.token_at(written.name_span.start if written else function.at)
    if source.words[token - 1] != _PREFERRED:
        mark = _PREFERRED + b" " if source.gaps[token] else b" %s " % _PREFERRED
        yield Fix(reason, (*more, insert(source.starts[token], mark)), (HEADER,))
