"""Tells which of a file's fixes a macro could stand for, and which names no macro may capture."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from astport.model import Edit, Fix, Span, display
from astport.passes.file import File
from astport.target.behaviour import BEHAVIOUR
from astport.text import is_identifier
from astport.text.regions import Regions

_NAME_OR_NUMBER = re.compile(rb"\w+(::\w+)*")


class Rename(NamedTuple):
    word: bytes
    target: bytes
    is_tested: bool  # by `defined` or `#ifdef`
    is_called: bool


class Spellings(NamedTuple):
    renames: Mapping[Edit, Rename] = {}
    kept: Mapping[bytes, bool] = {}  # CUDA's words that AMD compiles as they stand, and whether one is called


def spellings_of(file: File, fixes: Sequence[Fix]) -> Spellings:
    source = file.source
    names = (word for word in source.index if is_identifier(word))
    words = {
        word
        for word in names
        if file.catalog.has(display(word)) or display(word) in BEHAVIOUR["guards"]["macros"]
    }
    pasted = Regions(_pasted_arguments(file))
    renames, defined = {}, set()
    for [edit] in (fix.edits for fix in fixes if len(fix.edits) == 1):
        token = source.token_at(edit.start)
        word = source.words[token]
        if word in words and source.span(token) == edit[:2] and _NAME_OR_NUMBER.fullmatch(edit.text):
            if source.directive_at(token) and source.before(token) in (b"define", b"undef"):
                defined.add(word)
            elif edit.start not in pasted:
                renames[edit] = Rename(word, edit.text, _is_tested(file, token), source.after(token) == b"(")
    replaced = Regions(
        Span(edit.start, edit.end) for fix in fixes for edit in fix.edits if edit.end > edit.start
    )
    kept = dict.fromkeys(defined, True)
    for token in source.find(*words):
        word, at = source.words[token], source.starts[token]
        if (
            not kept.get(word)
            and at not in replaced
            and source.is_code(token)
            and not file.platforms.nvidia_only(at)
        ):
            # A test for a macro, and its definition, see one that takes arguments too.
            kept[word] = source.after(token) == b"(" or not source.is_compiled(token)
    defined.update(
        macro.name for macro in source.macros if not file.platforms.nvidia_only(macro.directive.span.start)
    )
    return Spellings(renames, kept | dict.fromkeys(defined & words, True))


def _is_tested(file: File, token: int) -> bool:
    earlier = file.source.words[max(token - 2, 0) : token]
    return earlier == [b"defined", b"("] or file.source.before(token) in (
        b"defined",
        b"ifdef",
        b"ifndef",
        b"elifdef",
        b"elifndef",
    )


def _pasted_arguments(file: File) -> Iterator[Span]:
    """`##` takes an argument as it is written, before any macro renames it."""
    source, macros = file.source, file.macros
    pasting = {
        name
        for name, definitions in macros.by_name.items()
        if any(
            word == b"##" and before != b"," for each in definitions for before, word in pairwise(each.body)
        )
    }
    for token in source.find(*pasting, *macros.holding(*pasting)):
        if closing := source.closing_parenthesis(token + 1):
            yield source.span(range(token + 1, closing))
