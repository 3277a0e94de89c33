"""Completes lists in braces for vector types, which are aggregates in CUDA and have constructors in HIP."""

from __future__ import annotations

import re
from collections.abc import Iterator

from astport.model import Edit, Fix, insert, wrap
from astport.passes.base import Pass
from astport.semantics.view import View
from astport.syntax import Source
from astport.syntax.facts import VectorList
from astport.syntax.vectors import COMPONENTS, VECTORS

_ZERO = re.compile(rb"0(\.0*)?[fFuUlL]*|\.0+[fF]?")
_BEFORE_BARE_BRACES = (b"=", b",", b"{", b"(", b"return")


def run(view: View) -> Iterator[Fix]:
    source = view.source
    for offset in dict.fromkeys(each.offset for each in view.facts.all(VectorList)):
        opening = source.token_at(offset)
        seen = view.facts.at(VectorList, offset)
        values = [value for value in source.arguments(opening) or () if value]
        # Where the counts differ, a macro stands for several values.
        if view.platforms.amd_only(offset) or not values or any(each.size != len(values) for each in seen):
            continue
        edits: list[Edit] = []
        if len(values) == 1 and _ZERO.fullmatch(source.spelling(values[0])):
            if any(each.vector or each.runs for each in seen):
                edits = [Edit(source.end(opening), source.starts[source.partner(opening) or opening], b"")]
        elif len(seen) == 1:
            complete = _complete_vector if seen[0].vector else _group_values
            edits = list(complete(source, seen[0], values))
        if edits:
            yield Fix("HIP's vector types take all of their values, or none", tuple(edits))


def _complete_vector(source: Source, seen: VectorList, values: list[range]) -> Iterator[Edit]:
    """With one value, HIP would fill every component with it."""
    rank = VECTORS[seen.vector].rank
    filled = 0
    for value in values:
        if source.words[value.start] == b"." and source.words[value.start + 2] == b"=":
            position = COMPONENTS.index(source.words[value.start + 1])
            yield Edit(
                source.starts[value.start], source.starts[value.start + 3], b"0, " * (position - filled)
            )
            filled = position
        filled += 1
    if filled < rank:
        yield insert(source.end(values[-1][-1]), b", 0" * (rank - filled))
    if rank == 1 and source.before(source.token_at(seen.offset)) in _BEFORE_BARE_BRACES:
        yield insert(seen.offset, seen.vector.encode())  # its constructor is explicit


def _group_values(source: Source, seen: VectorList, values: list[range]) -> Iterator[Edit]:
    """`float2 a[2] = {1, 2, 3}` leaves out the inner braces, which only an aggregate allows."""
    for first, count, vector in seen.runs:
        span = source.span(range(values[first].start, values[first + count - 1].stop))
        closing = b", 0" * (VECTORS[vector].rank - count) + b"}"
        yield from wrap(span, vector.encode() + b"{", closing, outer=True)


PASS = Pass("vectors", "Completes the initialisers of vector types", run)
