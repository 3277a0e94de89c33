"""Finds where a cursor's text is, with as few calls of libclang as can be."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from typing import Any

from astport.frontend.declarations import Declarations
from astport.frontend.libclang import EXPANDED, SPELLED, WRITTEN, Cursor, lib, locate
from astport.frontend.requests import FileText
from astport.model import Span

_IN_A_MACRO = 1 << 31  # the bit that marks such a location in clang's encoding
_MACRO_HEAD = re.compile(rb"\s*#\s*define\s+\w+(\([^)]*\))?\s*")
_WORD = re.compile(rb"\w+")
NOWHERE = Span(0, 0)
Anchor = tuple[FileText | None, int]


class Places:
    """Outside macros a location is its file's base plus a byte offset, so one subtraction finds it."""

    file: FileText

    def __init__(self, declarations: Declarations) -> None:
        self._declarations = declarations
        self._base = self._limit = -1
        # Each instantiation of a template has the same extents again.
        self._by_file: defaultdict[str, tuple[dict[int, Span], dict[int, tuple[int, int]]]]
        self._by_file = defaultdict(lambda: ({}, {}))

    def enter(self, declaration: Cursor) -> bool:
        """Makes the file that holds a declaration the current one. False if that is not the project's."""
        location = lib.clang_getCursorLocation(declaration)
        if not self._base <= location.int_data <= self._limit:
            file, offset = self.locate(EXPANDED, location)
            if file is None:
                return False
            self.file, self._base = file, location.int_data - offset
            self._spans, self._sites = self._by_file[file.path]
            self._limit = -1 if location.int_data & _IN_A_MACRO else self._base + len(file.text)
        return True

    def locate(self, how: Any, location: Any) -> Anchor:
        if self._base <= location.int_data <= self._limit:
            return self.file, location.int_data - self._base
        handle, offset = locate(how, location)
        return self._declarations.file(handle), offset

    def anchor(self, cursor: Cursor, how: Any = SPELLED) -> Anchor:
        return self.locate(how, lib.clang_getCursorLocation(cursor))

    def span(self, cursor: Cursor) -> Span:
        """A cursor's text in the current file."""
        extent = lib.clang_getCursorExtent(cursor)
        if (known := self._spans.get(extent.ends)) is None:
            known = self._spans[extent.ends] = self._span(extent)
        return known

    def _span(self, extent: Any) -> Span:
        start, end, base = extent.begin_int_data, extent.end_int_data, self._base
        if base <= start <= end <= self._limit:
            return Span(start - base, end - base)
        file, start = self.locate(WRITTEN, lib.clang_getRangeStart(extent))
        end_file, end = self.locate(WRITTEN, lib.clang_getRangeEnd(extent))
        return Span(start, max(start, end) if end_file is file else start) if file is self.file else NOWHERE

    def text(self, cursor: Cursor) -> bytes:
        start, end = self.span(cursor)
        return self.file.text[start:end]

    def plain_text(self, extent: Any) -> bytes | None:
        """An extent's text. None unless both its ends are in the current file, and outside macros."""
        start, end, base = extent.begin_int_data, extent.end_int_data, self._base
        return self.file.text[start - base : end - base] if base <= start <= end <= self._limit else None

    def value_anchor(self, location: Any) -> Anchor:
        """Where a value starts. If a macro's body starts with it, that is at the macro's use."""
        file, offset = self.locate(SPELLED, location)
        if file is None or _MACRO_HEAD.fullmatch(file.text, file.text.rfind(b"\n", 0, offset) + 1, offset):
            return self.locate(WRITTEN, location)
        return file, offset

    def sites_in(self, cursor: Cursor) -> tuple[int, int]:
        """Where a statement or a declaration starts, and how many sites it may hold."""
        extent = lib.clang_getCursorExtent(cursor)
        if (known := self._sites.get(extent.ends)) is None:
            known = self._sites[extent.ends] = self._sites_in(extent)
        return known

    def _sites_in(self, extent: Any) -> tuple[int, int]:
        file, start = self.locate(EXPANDED, lib.clang_getRangeStart(extent))
        if file is None:
            return -1, 0
        last = lib.clang_getRangeEnd(extent)
        end_file, end = self.locate(WRITTEN, last)
        # What one macro hands to another seems to end where the outer call starts, before its arguments.
        if end_file is not file or self.locate(SPELLED, last)[1] != end:
            end = len(file.text)
        return start if file is self.file else -1, bisect_left(file.sites, end + 1) - bisect_left(
            file.sites, start
        )


def word_at(anchor: Anchor) -> bytes:
    file, offset = anchor
    found = file and _WORD.match(file.text, offset)
    return found[0] if found else b""
