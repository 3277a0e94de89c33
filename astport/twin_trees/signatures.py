"""Reduces a function's signature to what its callers depend on, in HIP's names."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from astport.model import Span, display
from astport.target.behaviour import BEHAVIOUR, VECTORS
from astport.target.catalog import Catalog, Kind
from astport.text import Source
from astport.tree.nodes import HOST, Function, Variable
from astport.tree.types import Type, TypeKind
from astport.twin_trees.pairing import neutral

_WORD = re.compile(r"[A-Za-z_]\w*")
_OF_THE_OBJECT = (b"const", b"volatile", b"&", b"&&")


class Signature(NamedTuple):
    template: tuple[str, ...]
    spaces: frozenset[str]  # empty for the host alone
    result: str
    parameters: tuple[str, ...]
    qualifiers: tuple[bytes, ...]


class Piece(NamedTuple):
    """A parameter or a result."""

    type: str  # canonical, with the project's own names as they are written
    is_own: bool  # it is, or points to, a type that neither C++ nor the toolkit has
    name: str
    text: str  # for a message: on one line, with CUDA's names translated
    span: Span


class Written(NamedTuple):
    template: tuple[Piece, ...]
    result: Piece
    parameters: tuple[Piece, ...]


class Signatures:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._hip_name = cache(self._find_hip_name)
        self._spelled, self._parameter = cache(self._spell), cache(self._spell_parameter)

    def of(self, function: Function) -> Signature:
        spaces = function.context.spaces
        return Signature(
            tuple(neutral(self._spelled(each.type)) for each in function.template or ()),
            frozenset() if spaces == {HOST} else spaces,
            neutral(self._spelled(function.type)),
            tuple(neutral(self._parameter(each.type)) for each in function.parameters),
            tuple(word for word in function.qualifiers if word in _OF_THE_OBJECT),
        )

    def written(self, code: Source, function: Function) -> Written:
        def piece(variable: Variable, spelled: str) -> Piece:
            text = self._text(code, code.within(variable.span))
            return Piece(spelled, self._is_own(variable.type), variable.word, text, variable.span)

        specifiers = {token for span in function.specifiers.values() for token in code.within(span)}
        ahead = code.within(Span(function.head, function.name_span.start))
        result, kind = self._text(code, (each for each in ahead if each not in specifiers)), function.type
        return Written(
            tuple(piece(each, self._spelled(each.type)) for each in function.template or ()),
            Piece(self._spelled(kind), self._is_own(kind), "", result, function.name_span),
            tuple(piece(each, self._parameter(each.type)) for each in function.parameters),
        )

    def _text(self, code: Source, tokens: Iterable[int]) -> str:
        words = (
            (" " if code.gaps[each] else "") + self._hip_name(display(code.words[each])) for each in tokens
        )
        return "".join(words).strip()

    def _is_own(self, kind: Type) -> bool:
        while kind.inner:
            kind = kind.inner
        return not (kind.is_number or kind.name in VECTORS or self._catalog.has(kind.name))

    def _spell_parameter(self, kind: Type) -> str:
        """An array is a pointer, and only the function's own body sees a `const` at the top."""
        is_array = kind.kind is TypeKind.ARRAY
        return self._spelled(
            kind._replace(kind=TypeKind.POINTER if is_array else kind.kind, is_const=False, size=0)
        )

    def _spell(self, kind: Type) -> str:
        """A template's parameter goes by its position, so that renaming one is no drift."""
        name = BEHAVIOUR["types"]["aliases"].get(kind.name, kind.name)
        name = f"{kind.kind.name}{kind.size or ''}" if kind.inner else self._translated(name)
        parts = ", ".join(self._spelled(each) for each in (kind.inner, *kind.arguments) if each)
        return f"{'const ' if kind.is_const else ''}{name.removeprefix('std::')}({parts})"

    def _translated(self, text: str) -> str:
        return _WORD.sub(lambda found: self._hip_name(found[0]), text)

    def _find_hip_name(self, word: str) -> str:
        symbol = self._catalog.get(word) if self._catalog.has(word) else None
        return symbol.hip_name if symbol and symbol.hip_name and symbol.kind is not Kind.FUNCTION else word
