"""The HIP variants that the portable layout writes into a source, and the source without them.

A variant of lines is `#ifdef __HIP_PLATFORM_AMD__ /* astport SEAL */`, with the CUDA text as its `#else`. A
variant of a condition is `defined(__HIP_PLATFORM_AMD__) ? (...) /* astport SEAL */ :` ahead of CUDA's. The
seal is a digest of the HIP text, and so tells a hand edit there from a change to the CUDA text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from astport.model import Span
from astport.model.stamps import digest
from astport.text.directives import Branch
from astport.text.source import Source

_ON_AMD = b"__HIP_PLATFORM_AMD__"
_LINES = re.compile(rb"[ \t]*#[ \t]*if(n?)def[ \t]+%s[ \t]*/\* astport ([0-9a-f]{6}) \*/\s*" % _ON_AMD)
_CONDITION = re.compile(
    rb"defined\(%s\)[\s\\]*\?[\s\\]*\((.*)\)[\s\\]*/\* astport ([0-9a-f]{6}) \*/[\s\\]*: ?" % _ON_AMD,
    re.DOTALL,
)


class Variant(NamedTuple):
    added: tuple[Span, ...]  # the bytes that astport wrote
    cuda: Span  # the text that it stands in for
    seal: bytes
    is_edited: bool

    @property
    def is_condition(self) -> bool:
        return len(self.added) == 1


def seal_of(hip: bytes) -> bytes:
    """A formatter or another kind of line end does not change it."""
    return digest(b"".join(hip.replace(b"\\", b"").split()))[:6].encode()


def around_lines(hip: bytes, newline: bytes, *, has_cuda: bool) -> tuple[bytes, bytes]:
    """What goes before the CUDA lines, and what after them."""
    if not hip.strip():
        return b"#ifndef %s /* astport %s */" % (_ON_AMD, seal_of(hip)) + newline, b"#endif" + newline
    head = b"#ifdef %s /* astport %s */" % (_ON_AMD, seal_of(hip)) + newline + hip
    return head + (b"#else" + newline if has_cuda else b""), b"#endif" + newline


def before_condition(hip: bytes) -> bytes:
    return b"defined(%s) ? (%s) /* astport %s */ : " % (_ON_AMD, hip, seal_of(hip))


def variants_in(text: bytes) -> list[Variant]:
    if b" astport " not in text or _ON_AMD not in text:
        return []
    source = Source(Path(), text)
    found: list[Variant] = []
    for variant in (each for branch in source.branches for each in _variant_at(source, branch)):
        if not any(span.holds(variant.added[0].start) for each in found[-1:] for span in each.added):
            found.append(variant)
    return found


def without_variants(text: bytes) -> bytes:
    """The text as nvcc reads it. Blanks stand where the variants were, so offsets and lines stay."""
    if not (variants := variants_in(text)):
        return text
    blanked = bytearray(text)
    for variant in variants:
        # A condition's lines must stay spliced together.
        pattern = rb"[^\r\n\\]|\\(?![\r\n])" if variant.is_condition else rb"[^\r\n]"
        for start, end in variant.added:
            blanked[start:end] = re.sub(pattern, b" ", text[start:end])
    return bytes(blanked)


def _variant_at(source: Source, branch: Branch) -> Iterator[Variant]:
    line, text, group = branch.directive.span, source.text, branch.group
    if found := _CONDITION.search(text, *line):
        yield Variant(
            (Span(*found.span()),), Span(found.end(), line.end), found[2], seal_of(found[1]) != found[2]
        )
    elif (found := _LINES.fullmatch(text, *line)) and len(group) <= 2:
        closing = source.directive_at(source.token_at(group[-1].body.end))
        if closing is None or (len(group) == 2 and group[1].directive.keyword != b"else"):
            return
        end = closing.span.start
        cuda, hip = (group[1].body if len(group) == 2 else Span(end, end)), branch.body
        if found[1]:
            cuda, hip = hip, cuda
        added = (Span(line.start, cuda.start), Span(cuda.end, closing.span.end))
        yield Variant(added, cuda, found[2], seal_of(text[hip.start : hip.end]) != found[2])
