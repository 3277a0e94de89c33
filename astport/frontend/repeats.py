"""Reads a statement of a template once for all the instantiations in which it means the same.

A statement's nodes follow from its text and from what its names stand for. Between two instantiations of one
template, only the template's parameters and the function's own declarations can stand for other things.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from astport.frontend.declarations import FUNCTIONS, Declarations
from astport.frontend.libclang import (
    Cursor,
    Id,
    Kind,
    children,
    cindex,
    evaluate,
    ids,
    is_expression,
    lib,
    scopes,
    spelling,
    template_of,
)
from astport.frontend.places import Places
from astport.frontend.types import ALIASES
from astport.model.closure import reachable
from astport.text.macros import Macros
from astport.text.tokens import SPLICE
from astport.tree.nodes import Declaration, Node
from astport.tree.types import TypeKind

_WORD = re.compile(rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*|##|" + SPLICE + rb"\w")
_HIDING = frozenset((b"##", b"include", b"__PRETTY_FUNCTION__", b"__alignof__", b"__alignof"))
_SURROUNDINGS = b""  # a name that every statement has: the class, and what a declaration hides from `_WORD`
_WIDEST_VALUE = 8  # in bytes, of those that libclang gives whole
_RESULT = b"return"
_TEMPLATE_PARAMETERS = ids(
    Kind.TEMPLATE_TYPE_PARAMETER, Kind.TEMPLATE_NON_TYPE_PARAMETER, Kind.TEMPLATE_TEMPLATE_PARAMETER
)
_WITH_A_SCOPE = ids(
    Kind.COMPOUND_STMT, Kind.IF_STMT, Kind.SWITCH_STMT, Kind.FOR_STMT, Kind.CXX_FOR_RANGE_STMT,
    Kind.WHILE_STMT, Kind.DO_STMT,
)  # fmt: skip
_WITHOUT_A_NAME = ids(
    Kind.STATIC_ASSERT, Kind.RETURN_STMT, Kind.BREAK_STMT, Kind.CONTINUE_STMT, Kind.NULL_STMT, Kind.ASM_STMT
)

Meanings = dict[bytes, int]  # for each name, a number that is the same only if the meaning is


class _Reading(NamedTuple):
    node: Node
    declared: Meanings
    size: int  # of the variables that it declares, in bytes


class Repeats:
    def __init__(self, declarations: Declarations, places: Places, macros: Macros) -> None:
        self.meanings: Meanings | None = None  # None where every statement is read
        self.declared_bytes = 0  # the sum so far, with the statements that were not read again
        self._declarations, self._places, self._macros = declarations, places, macros
        self._numbers: dict[Hashable, int] = {}
        self._words: dict[int, tuple[bytes, ...] | None] = {}
        self._readings: dict[Hashable, _Reading] = {}
        self._statement: Hashable = None  # the key of the innermost one that is being read
        self._spoilt = 0

    @contextmanager
    def inside(self, function: Cursor) -> Iterator[None]:
        """While an instantiation is read."""
        outer = self.meanings, self._statement
        if self.meanings is not None:  # a lambda, or a member of a local class
            self.meanings = self.meanings.copy()
            self._bind(_RESULT, self._statement)
        else:
            self._statement = object()
            self._bind_parameters(function)
        yield
        self.meanings, self._statement = outer

    def _bind_parameters(self, function: Cursor) -> None:
        template = _template_that_spells(function)
        if template is None or any(each._kind_id in FUNCTIONS for each in scopes(function)):
            return
        self.meanings = {}
        for parent in (function.semantic_parent, function.lexical_parent):  # those of a friend differ
            self._bind(_SURROUNDINGS, _identity(parent.type))
        self._bind(_RESULT, _identity(function.result_type))
        parameters = [each for each in children(template) if each._kind_id in _TEMPLATE_PARAMETERS]
        for position, parameter in enumerate(parameters):
            self._bind(spelling(parameter).encode(), self._argument(function, position, parameter))

    def _argument(self, function: Cursor, position: int, parameter: Cursor) -> Hashable:
        """libclang tells no more of a pack, a template or an address, so each of those is unlike all."""
        kind = lib.clang_Cursor_getTemplateArgumentKind(function, position)
        if kind == cindex.TemplateArgumentKind.TYPE.value:
            return _identity(function.get_template_argument_type(position))
        is_typed = not self._declarations.types.of(parameter).is_dependent
        if kind == cindex.TemplateArgumentKind.INTEGRAL.value and is_typed:
            return int(function.get_template_argument_value(position))
        return object()

    def declare(self, cursor: Cursor) -> None:
        """Notes a declaration of the function that is being read."""
        if self.meanings is None:
            return
        if cursor._kind_id in ALIASES:
            kind = cursor.underlying_typedef_type
            meaning = _identity(kind), id(self._declarations.types.describe(kind))
            self._bind(spelling(cursor).encode(), meaning)
        elif cursor._kind_id in (Id.VAR_DECL, Id.PARM_DECL):
            declaration = self._declarations.describe(cursor)
            identity = _identity(lib.clang_getCursorType(cursor))
            word = declaration.name.rpartition(":")[2].encode()
            self._bind(word, (identity, id(declaration), self._constant(cursor, declaration)))
        elif cursor._kind_id not in _WITHOUT_A_NAME:
            self._bind(_SURROUNDINGS, self._statement)

    def pass_over(self, statement: Cursor) -> None:
        """Notes what a statement declares, though it gets no node."""
        if self.meanings is None or statement._kind_id in _WITH_A_SCOPE or is_expression(statement):
            return
        for each in children(statement) if statement._kind_id == Id.DECL_STMT else [statement]:
            self.declare(each)

    def _constant(self, variable: Cursor, declaration: Declaration) -> Hashable:
        """What decides the value that a constant expression could read from a variable."""
        kind = declaration.type
        is_fixed = kind.kind is TypeKind.REFERENCE or kind.is_const
        if variable._kind_id == Id.PARM_DECL or not is_fixed:
            return None
        if kind.size > _WIDEST_VALUE or not (kind.is_number or kind.kind is TypeKind.ENUM):
            return self._statement
        return declaration.value if kind.kind is TypeKind.INTEGER else evaluate(variable)

    def _bind(self, word: bytes, meaning: Hashable) -> None:
        """A name also keeps its earlier meaning, as each parameter of a pack has the same name."""
        assert self.meanings is not None
        self.meanings[word] = self._number((self.meanings.get(word), meaning))

    def _number(self, value: Hashable) -> int:
        return self._numbers.setdefault(value, len(self._numbers))

    def spoil(self) -> None:
        """Keeps the statements that are being read from standing for others."""
        self._spoilt += 1

    def once(self, cursor: Cursor, manner: Hashable, read: Callable[[Cursor], Node]) -> Node:
        """A statement's node: what `read` gives, unless an earlier instantiation was read in this manner."""
        outer, extent = self.meanings, lib.clang_getCursorExtent(cursor)
        if outer is None or (words := self._words_in(extent)) is None:
            return read(cursor)
        key = self._number((extent.ends, cursor._kind_id, manner, *map(outer.get, words)))
        if reading := self._readings.get(key):
            self.declared_bytes += reading.size
        else:
            around, spoilt, size = self._statement, self._spoilt, self.declared_bytes
            self._statement, self.meanings = key, (inner := outer.copy())
            node = read(cursor)
            self._statement, self.meanings = around, outer
            declared = {} if cursor._kind_id in _WITH_A_SCOPE else dict(inner.items() - outer.items())
            reading = _Reading(node, declared, self.declared_bytes - size)
            if spoilt == self._spoilt:
                self._readings[key] = reading
        outer.update(reading.declared)
        return reading.node

    def _words_in(self, extent: cindex.SourceRange) -> tuple[bytes, ...] | None:
        """The names in a statement and in the macros that it uses. None if its text may hide some."""
        if extent.ends not in self._words:
            text = self._places.plain_text(extent)
            words = reachable(_WORD.findall(text or b""), self._macros.words_of)
            is_hidden = text is None or any(each in _HIDING or each.startswith(b"\\") for each in words)
            self._words[extent.ends] = None if is_hidden else (_SURROUNDINGS, *words)
        return self._words[extent.ends]


def _template_that_spells(function: Cursor) -> Cursor | None:
    """The definition whose text an instantiation has. A declaration may name the parameters otherwise."""
    template, location = function, lib.clang_getCursorLocation(function).int_data
    while (template := template_of(template))._kind_id in FUNCTIONS:
        definition = template.get_definition()
        if definition is not None and lib.clang_getCursorLocation(definition).int_data == location:
            return definition
    return None


def _identity(clang_type: cindex.Type) -> int | None:
    """Equal for equal types, and for no others. A name is not, as local classes may share one."""
    address: int | None = lib.clang_getCanonicalType(clang_type).address
    return address
