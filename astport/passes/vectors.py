"""Mends uses of vector types, which are plain structs in CUDA and a class template in HIP."""

from __future__ import annotations

import re
from collections.abc import Iterator

from astport.model import Edit, Fix, insert, wrap
from astport.passes.base import Output, Pass
from astport.semantics.view import View
from astport.text import Source, is_identifier
from astport.text.facts import Construction, VectorList
from astport.text.vectors import COMPONENTS, VECTORS

_ZERO = re.compile(rb"0(\.0*)?[fFuUlL]*|\.0+[fF]?")
_BEFORE_BARE_BRACES = (b"=", b",", b"{", b"(", b"return")


def run(view: View) -> Iterator[Output]:
    yield from _lists(view)
    yield from _sizes(view)
    if "cuda" in view.setting.languages:
        yield from _tags(view)
        yield from _whole_indexes(view)
    if _may_take_a_vector_apart(view.source):
        yield Fix(
            "HIP's vector types have no structured bindings",
            (),
            ("vectors/structured_bindings.h",),
            typed=False,
        )


def _may_take_a_vector_apart(source: Source) -> bool:
    """Whether the file has a structured binding, and names a vector type of as many components."""
    ranks = set()
    for token in source.find(b"auto"):
        opening = token + 1
        while source.words[opening] in (b"const", b"&", b"&&"):
            opening += 1
        if source.words[opening] == b"[":
            ranks.add(len(source.arguments(opening) or ()))
    names = (name.encode() for name, vector in VECTORS.items() if vector.rank in ranks)
    return any(name in source.index or b"make_" + name in source.index for name in names)


def _tags(view: View) -> Iterator[Fix]:
    """`struct float4` is an error where `float4` is an alias."""
    source = view.source
    for name in sorted(source.index.keys() & map(str.encode, VECTORS)):
        tagged = [token for token in source.index[name] if source.words[token - 1] == b"struct"]
        if any(source.words[token + 1] in (b"{", b":") for token in tagged):
            continue  # the project has a type of that name for builds without CUDA
        for token in tagged:
            is_declaration = source.words[token + 1] == b";" and source.words[token - 2] != b"friend"
            edit = source.removal(range(token - 1, token + 2) if is_declaration else token - 1)
            needs = ("<hip/hip_vector_types.h>",) if is_declaration else ()
            yield Fix(f"`{name.decode()}` is an alias in HIP", (edit,), needs, typed=False)


def _whole_indexes(view: View) -> Iterator[Output]:
    source = view.source
    for name in (b"threadIdx", b"blockIdx"):
        whole = [token for token in source.find(name) if source.words[token + 1] != b"."]
        if any(_is_declared(source, token) for token in whole):
            continue  # the project has a variable or a macro of that name
        for token in whole:
            is_wrapped = source.words[token - 2 : token] == [b"index", b"("]
            is_code = source.macro_at(token) or not source.directive_at(token)
            if is_code and not is_wrapped and not view.platforms.amd_only(source.starts[token]):
                edits = wrap(source.span(token), b"astport::index(", b")")
                yield Fix(
                    f"HIP's `{name.decode()}` is no `uint3`", edits, ("vectors/builtin_index.h",), typed=False
                )


def _sizes(view: View) -> Iterator[Fix]:
    """CUDA's `dim3` and `uint3` convert to each other."""
    source = view.source
    for made in view.facts.all(Construction):
        tokens = range(source.token_at(made.offset), source.token_at(made.end))
        is_index = source.run(tokens) in ([b"threadIdx"], [b"blockIdx"])  # these get a wrapper of their own
        is_certain = tokens and len(view.facts.at(Construction, made.offset)) == 1
        if {made.source, made.target} == {"dim3", "uint3"} and is_certain and not is_index:
            edits = wrap(source.span(tokens), f"astport::to_{made.target}(".encode(), b")")
            yield Fix(
                f"HIP cannot make a `{made.target}` of a `{made.source}`",
                edits,
                ("vectors/dim3_conversions.h",),
            )


def _is_declared(source: Source, token: int) -> bool:
    before = source.words[token - 1]
    if (macro := source.macro_at(token)) and token == macro.body.start:
        return False
    return before in (b".", b"->", b"&", b"::", b"##") or (is_identifier(before) and before != b"return")


def _lists(view: View) -> Iterator[Fix]:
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


PASS = Pass("vectors", "Mends initialisers and other uses of vector types", run, watches=(b"dim3", b"uint3"))
