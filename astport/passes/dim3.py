"""Gives each launch's grid and block one form: always a `dim3`, or as plain as can be."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator

from astport.model import Edit, Fix, display, wrap
from astport.passes.base import Pass
from astport.semantics.launches import Operand
from astport.semantics.view import View
from astport.text import Source
from astport.text.facts import Category

_ARITHMETIC = frozenset(b"+ - * / %".split())
_INTEGER_TYPES = frozenset(b"int unsigned long short size_t int32_t uint32_t int64_t uint64_t uint".split())
_SIZE_TYPES = _INTEGER_TYPES | {b"dim3", b"auto"}


def run(view: View) -> Iterator[Fix]:
    for site in view.launches:
        for operand in filter(_is_uint3, site.configuration[:2]):
            edits = wrap(view.source.span(operand.tokens), b"astport::to_dim3(", b")")
            yield Fix("HIP cannot make a `dim3` of a `uint3`", edits, ("vectors/dim3_conversions.h",))
    normalise = _explicit if view.options.dim3 == "explicit" else _minimal
    for site in view.rewritten_launches:
        for role, operand in zip(("grid", "block"), site.configuration, strict=False):
            if not _is_uint3(operand):
                yield from normalise(view.source, role, operand)


def _is_uint3(operand: Operand) -> bool:
    return {argument.type.canonical for argument in operand.seen} == {"uint3"}


def _explicit(source: Source, role: str, operand: Operand) -> Iterator[Fix]:
    if source.words[operand.tokens.start] == b"{":
        return
    types = [argument.type for argument in operand.seen]
    if operand.is_no_dim3:
        reason = f"the {role} is `{types[0].spelling}`, not `dim3`"
    elif all(each.category is Category.DEPENDENT for each in types) and _is_integer(source, operand.tokens):
        reason = f"the {role} is an integer, not `dim3`"
    else:
        return
    yield Fix(reason, wrap(source.span(operand.tokens), b"dim3(", b")"), typed=bool(types))


def _is_integer(source: Source, tokens: range) -> bool:
    """With no type to go on: a number, arithmetic, or a variable last declared with an integer type."""
    words = [source.words[token] for token in source.top_level(tokens)]
    if b"?" in words:
        return False
    if words[0][:1].isdigit() or not _ARITHMETIC.isdisjoint(words[1:]):
        return True
    if len(tokens) > 1 or source.macro_at(tokens.start):
        return False
    mentions = source.find(words[0])
    earlier = (mentions[at] for at in reversed(range(bisect_left(mentions, tokens.start))))
    types = (source.words[token - 1] for token in earlier)
    return next((word for word in types if word in _SIZE_TYPES), None) in _INTEGER_TYPES


def _minimal(source: Source, role: str, operand: Operand) -> Iterator[Fix]:
    tokens = operand.tokens
    is_call = (
        source.words[tokens.start] == b"dim3" and source.closing_parenthesis(tokens.start + 1) == tokens[-1]
    )
    sizes = source.arguments(tokens.start + 1) if is_call else None
    if not sizes or not all(source.run(size) in ([b"1"], [b"1u"], [b"1U"]) for size in sizes[1:]):
        return
    first, whole = source.span(sizes[0]), source.span(tokens)
    dropped = source.text[whole.start : first.start] + source.text[first.end : whole.end]
    # The brackets also shield commas from the macro, and the text around may hold a comment.
    may_hold_commas = len(source.split(sizes[0], templates=False)) > 1 or b"__VA_ARGS__" in source.run(
        sizes[0]
    )
    if not may_hold_commas and b"/" not in dropped and not source.macro_at(tokens.start):
        edits = (Edit(whole.start, first.start, b""), Edit(first.end, whole.end, b""))
        reason = f"the {role} has one dimension, `{display(source.spelling(sizes[0]))}`"
        yield Fix(reason, edits, typed=bool(operand.seen))


PASS = Pass("dim3", "Normalises a launch's grid and block", run)
