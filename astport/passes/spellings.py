"""Tells which of a file's fixes an alias could stand for, and which names no alias may capture."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from astport.model import Edit, Fix, Span, display
from astport.passes.file import File
from astport.target.behaviour import BEHAVIOUR
from astport.text import Source, is_identifier
from astport.text.regions import Regions

_NAME_OR_NUMBER = re.compile(rb"\w+(::\w+)*")
_NAMESPACES = frozenset(map(str.encode, BEHAVIOUR["portable"]["namespaces"]))
_TESTS = (b"defined", b"ifdef", b"ifndef", b"elifdef", b"elifndef")


class Rename(NamedTuple):
    name: bytes  # a word, or a member of one of CUDA's namespaces: `cub::BlockReduce`
    target: bytes
    is_tested: bool  # by `defined` or `#ifdef`
    follower: bytes  # `(` or `::`, if that comes next
    needs: tuple[str, ...]


class Spellings(NamedTuple):
    renames: Mapping[Edit, Rename] = {}
    # CUDA's names that AMD compiles as they stand, and whether a macro with arguments would capture one too.
    # `cub::` is among them if code opens that namespace, or uses all its names.
    kept: Mapping[bytes, bool] = {}


def spellings_of(file: File, fixes: Sequence[Fix]) -> Spellings:
    names = map(display, filter(is_identifier, file.source.index))
    words = {
        each.encode() for each in names if file.catalog.has(each) or each in BEHAVIOUR["guards"]["macros"]
    }
    words |= _NAMESPACES
    renames = dict(_renames(file, fixes, words))
    kept: dict[bytes, bool] = {}
    for name, is_called in _kept(file, fixes, words, renames):
        kept[name] = is_called or kept.get(name, False)
    return Spellings(renames, kept)


def _renames(file: File, fixes: Sequence[Fix], words: Collection[bytes]) -> Iterator[tuple[Edit, Rename]]:
    source, pasted = file.source, Regions(_pasted(file))
    for fix in (each for each in fixes if len(each.edits) == 1):
        [edit] = fix.edits
        tokens = source.within(Span(edit.start, edit.end))
        is_whole = source.span(tokens) == edit[:2] and _NAME_OR_NUMBER.fullmatch(edit.text)
        if is_whole and _is_name(source, tokens, words) and edit.start not in pasted:
            before, after = source.words[max(tokens.start - 2, 0) : tokens.start], source.after(tokens[-1])
            is_tested = before == [b"defined", b"("] or source.before(tokens.start) in _TESTS
            follower = after if after in (b"(", b"::") else b""
            yield edit, Rename(b"".join(source.run(tokens)), edit.text, is_tested, follower, fix.needs)


def _is_name(source: Source, tokens: range, words: Collection[bytes]) -> bool:
    match source.run(tokens):
        case [word]:
            return word in words
        case [namespace, b"::", _]:
            is_nested = source.before(tokens.start) == b"::" and is_identifier(source.words[tokens.start - 2])
            return namespace in _NAMESPACES and not is_nested
    return False


def _kept(
    file: File, fixes: Sequence[Fix], words: Collection[bytes], renames: Mapping[Edit, Rename]
) -> Iterator[tuple[bytes, bool]]:
    source = file.source
    replaced = Regions(
        Span(edit.start, edit.end) for fix in fixes for edit in fix.edits if edit.end > edit.start
    )
    members = {edit.start for edit, rename in renames.items() if b"::" in rename.name}
    for token in source.find(*words):
        word, at, before, after = (
            source.words[token],
            source.starts[token],
            source.before(token),
            source.after(token),
        )
        if not source.is_code(token) or file.platforms.nvidia_only(at):
            continue
        if before in (b"define", b"undef") and source.directive_at(token):
            yield word, True  # the project's own definition would replace an alias
        elif at not in replaced:
            yield word, after == b"(" or not source.is_compiled(token)
        if before == b"namespace":
            yield word + b"::", True
        elif after == b"::" and at not in members and source.starts[token + 2] not in replaced:
            yield word + b"::" + source.words[token + 2], True


def _pasted(file: File) -> Iterator[Span]:
    """`##` takes an operand as it is written, before any macro renames it."""
    source, macros = file.source, file.macros
    pasting = {
        name
        for name, definitions in macros.by_name.items()
        if any(
            word == b"##" and before != b"," for each in definitions for before, word in pairwise(each.body)
        )
    }
    for definition, arguments in macros.uses(source, pasting):
        parameters, body = definition.parameters or (), definition.body
        operands = {word for pair in pairwise(body) if b"##" in pair for word in pair}
        for place, argument in enumerate(arguments):
            if argument and parameters[min(place, len(parameters) - 1)] in operands:
                yield source.span(argument)
    # Any other macro expands its arguments before it hands them on, unless it only names the one that pastes.
    for token in source.find(
        *(name for name in macros.holding(*pasting) if not macros.takes_arguments(name))
    ):
        if closing := source.closing_parenthesis(token + 1):
            yield source.span(range(token + 1, closing))
    yield from (source.span(range(token - 1, token + 2)) for token in source.find(b"##"))
