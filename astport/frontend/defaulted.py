"""Finds the defaulted members that are marked for one side. nvcc ignores that mark, and clang obeys it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from astport.frontend.declarations import RECORDS, TEMPLATES, Declarations, spaces_among
from astport.frontend.libclang import EXPANDED, children
from astport.frontend.places import Places, word_at
from astport.frontend.spaces import missing_spaces
from astport.model import Edit
from astport.tree.nodes import DEVICE, HOST, ClangError


class IgnoredMark(NamedTuple):
    blank: Edit  # makes clang read the member as nvcc does
    error: ClangError


def ignored_marks(declarations: Declarations) -> Iterator[IgnoredMark]:
    places = Places(declarations)
    for member in declarations.functions_in(declarations.unit.cursor):
        if not member.is_default_method() or member.is_virtual_method():
            continue
        marks = [each for each in children(member) if spaces_among([each])]
        if len(marks) == 1 and member.lexical_parent._kind_id in RECORDS | TEMPLATES:
            (file, at), mark = places.anchor(member), places.anchor(marks[0], EXPANDED)
            end = mark[1] + len(word_at(mark))
            # A macro that takes arguments may declare more than this member.
            if file and mark[0] is file and end <= at and not file.text.startswith(b"(", end):
                error = missing_spaces(file.path, at, {HOST, DEVICE} - spaces_among(marks))
                yield IgnoredMark(Edit(mark[1], end, b" " * (end - mark[1])), error)
