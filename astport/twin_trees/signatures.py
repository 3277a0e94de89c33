"""Reduces a function's signature to what its callers depend on, in HIP's names."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from astport.model import Span, display
from astport.target.behaviour import BEHAVIOUR
from astport.target.catalog import Catalog, Kind
from astport.text import Source
from astport.tree.nodes import HOST, Function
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


class Signatures:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._hip_name = cache(self._find_hip_name)

    def of(self, function: Function) -> Signature:
        spaces = function.context.spaces
        return Signature(
            tuple(self._spelled(each.type) for each in function.template or ()),
            frozenset() if spaces == {HOST} else spaces,
            self._spelled(function.type),
            tuple(self._parameter(each.type) for each in function.parameters),
            tuple(word for word in function.qualifiers if word in _OF_THE_OBJECT),
        )

    def written(self, code: Source, function: Function) -> str:
        """The signature for a message: on one line, with CUDA's names translated."""
        ends = (each.span.start for each in function.children[len(function.parameters) :])
        tokens = code.within(Span(function.head, next(ends, function.span.end)))
        text = "".join(
            f"{' ' if code.gaps[each] else ''}{self._hip_name(display(code.words[each]))}" for each in tokens
        )
        return text.replace("( ", "(").strip(" ;:")

    def _parameter(self, kind: Type) -> str:
        """An array is a pointer, and only the function's own body sees a `const` at the top."""
        is_array = kind.kind is TypeKind.ARRAY
        return self._spelled(
            kind._replace(kind=TypeKind.POINTER if is_array else kind.kind, is_const=False, size=0)
        )

    def _spelled(self, kind: Type) -> str:
        """A template's parameter goes by its position, so that renaming one is no drift."""
        name = BEHAVIOUR["types"]["aliases"].get(kind.name, kind.name)
        name = (
            f"{kind.kind.name}{kind.size or ''}"
            if kind.inner
            else _WORD.sub(lambda found: self._hip_name(found[0]), name)
        )
        parts = ", ".join(self._spelled(each) for each in (kind.inner, *kind.arguments) if each)
        return f"{'const ' if kind.is_const else ''}{neutral(name.removeprefix('std::'))}<{parts}>"

    def _find_hip_name(self, word: str) -> str:
        symbol = self._catalog.get(word) if self._catalog.has(word) else None
        return symbol.hip_name if symbol and symbol.hip_name and symbol.kind is not Kind.FUNCTION else word
