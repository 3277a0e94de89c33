"""Follows an integer back to constants, through the variables and fields that a function sets."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from astport.frontend.libclang import (
    EXPANDED,
    Cursor,
    Id,
    Kind,
    children,
    cindex,
    evaluate,
    ids,
    is_expression,
    lib,
    locate,
    operator_symbol,
    referenced,
    spelling,
    variable_initialiser,
)
from astport.tree.nodes import FOLDED

Fields = tuple[str, ...]
_DEEPEST = 24
_SIDES = ("x", "y", "z")
STATEMENTS = frozenset(range(Id.UNEXPOSED_STMT, Id.TRANSLATION_UNIT))
_OPERATORS = ids(Kind.BINARY_OPERATOR, Kind.COMPOUND_ASSIGNMENT_OPERATOR)
_WRAPPERS = ids(
    Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR, Kind.CSTYLE_CAST_EXPR, Kind.CXX_FUNCTIONAL_CAST_EXPR,
    Kind.CXX_STATIC_CAST_EXPR, Kind.CXX_REINTERPRET_CAST_EXPR,
)  # fmt: skip
_NAME, _MEMBER, _CALL = Id.DECL_REF_EXPR, Id.MEMBER_REF_EXPR, Id.CALL_EXPR


class Write(NamedTuple):
    at: int
    fields: Fields
    symbol: str  # of a compound assignment's operator; empty for a plain one
    value: Cursor
    block: Cursor  # the statement that holds it


class Values:
    """The values in one function. A variable has the one that the text gave it last."""

    def __init__(self, function: Cursor) -> None:
        self.function = function
        self._writes: defaultdict[int, list[Write]] | None = None
        self._variables: dict[int, Cursor] = {}  # those that `number` has counted on
        self._followed: list[Write] = []

    def forget(self) -> None:
        self._variables, self._followed = {}, []

    def number(self, cursor: Cursor, fields: Fields, before: int, depth: int = 0) -> int | None:
        """An expression's value, or that of a field of it, at the offset `before`. None if it is unknown."""
        is_whole = not fields or (fields == ("x",) and not _is_record(cursor))
        if is_whole and isinstance(value := evaluate(cursor), int):
            return value
        fields, kind, depth = () if is_whole else fields, cursor._kind_id, depth + 1
        if depth > _DEEPEST:
            return None
        if inner := operand_of(cursor):
            return self.number(inner, fields, before, depth)
        if kind == _NAME:
            return self._variable(referenced(cursor), fields, before, depth)
        if kind == _MEMBER and (parts := children(cursor)):
            return self.number(parts[0], (spelling(cursor), *fields), before, depth)
        if kind == Id.BINARY_OPERATOR and (symbol := operator_symbol(cursor)) in FOLDED:
            left, right = children(cursor)
            first = self.number(left, (), before, depth)
            return None if first is None else _folded(symbol, first, self.number(right, (), before, depth))
        given = _initial_field(cursor, fields) if fields else None
        return given and self.number(*given, before, depth)

    def _variable(self, variable: Cursor, fields: Fields, before: int, depth: int) -> int | None:
        if variable._kind_id != Id.VAR_DECL:
            return None
        if not variable.type.is_const_qualified():
            self._variables[variable.address] = variable
            for write in reversed(self._writes_of(variable)):
                if write.at < before and fields[: len(write.fields)] == write.fields:
                    self._followed.append(write)
                    value = self.number(write.value, fields[len(write.fields) :], write.at, depth)
                    if value is None or not write.symbol:
                        return value
                    return _folded(write.symbol, self._variable(variable, fields, write.at, depth), value)
        initial = variable_initialiser(variable)
        return self.number(initial, fields, offset_of(variable), depth) if initial.statement else None

    def _writes_of(self, variable: Cursor) -> list[Write]:
        if self._writes is None:
            self._writes = defaultdict(list)
            for block, statement in statements_in(self.function):
                if (parts := _assignment(statement)) and (place := _place(parts[0])):
                    write = Write(offset_of(statement), place[1], parts[1], parts[2], block)
                    self._writes[place[0]].append(write)
        return self._writes[variable.address]

    def are_certain(self, use: Cursor) -> bool:
        """Whether nothing else can have changed the variables that `number` counted on for a statement."""
        at = offset_of(use)
        if any(each.semantic_parent != self.function for each in self._variables.values()):
            return False
        if not all(
            _holds(each.block, at) and each.block.kind == Kind.COMPOUND_STMT for each in self._followed
        ):
            return False
        known = {write.at for each in self._variables.values() for write in self._writes_of(each)}
        changes = (offset for variable, offset in _changes(self.function) if variable in self._variables)
        return all(offset in known or offset >= at for offset in changes)


def offset_of(cursor: Cursor) -> int:
    return locate(EXPANDED, lib.clang_getRangeStart(lib.clang_getCursorExtent(cursor)))[1]


def operand_of(cursor: Cursor) -> Cursor | None:
    """What stands in brackets, in a cast or after an `&`."""
    is_address = cursor._kind_id == Id.UNARY_OPERATOR and operator_symbol(cursor) == "&"
    parts = children(cursor) if is_address or cursor._kind_id in _WRAPPERS else ()
    return parts[-1] if parts and is_expression(parts[-1]) else None


def is_statement(cursor: Cursor) -> bool:
    """Whether it is one by its kind, as an expression with a semicolon is not."""
    return cursor._kind_id in STATEMENTS


def statements_in(cursor: Cursor) -> Iterator[tuple[Cursor, Cursor]]:
    """The expressions that stand directly in a statement, each after that statement."""
    for child in children(cursor):
        if is_statement(child):
            yield from statements_in(child)
        elif is_expression(child):
            yield cursor, child


def _holds(cursor: Cursor, offset: int) -> bool:
    return offset_of(cursor) <= offset <= locate(EXPANDED, cursor.extent.end)[1]


def _is_record(cursor: Cursor) -> bool:
    return bool(cursor.type.get_canonical().kind == cindex.TypeKind.RECORD)


def _folded(symbol: str, left: int | None, right: int | None) -> int | None:
    is_known = left is not None and right is not None and symbol in FOLDED and (right or symbol != "/")
    return FOLDED[symbol](left or 0, right or 0) if is_known else None


def _initial_field(made: Cursor, fields: Fields) -> tuple[Cursor, Fields] | None:
    """The part of a constructor's call or of a list that gives a field, and the fields within that part."""
    is_constructed = made._kind_id == _CALL and referenced(made)._kind_id == Id.CONSTRUCTOR
    if not is_constructed and made._kind_id != Id.INIT_LIST_EXPR:
        return None
    values = list(made.get_arguments()) if is_constructed else children(made)
    if is_constructed and len(values) == 1 and _is_record(values[0]):
        return values[0], fields
    names = [each.spelling for each in made.type.get_canonical().get_fields()]
    for name, value in zip(names if not is_constructed or names == [*_SIDES] else (), values, strict=False):
        designators = [spelling(each) for each in children(value) if each._kind_id == Id.MEMBER_REF]
        if (designators or [name]) == [fields[0]]:
            return children(value)[-1] if designators else value, fields[1:]
    return None


def _assignment(statement: Cursor) -> tuple[Cursor, str, Cursor] | None:
    """The target, the operator before the `=`, and the value."""
    if statement._kind_id in _OPERATORS:
        symbol = operator_symbol(statement)
        if symbol == "=" or statement._kind_id == Id.COMPOUND_ASSIGNMENT_OPERATOR:
            target, value = children(statement)
            return target, symbol[:-1], value
    elif statement._kind_id == _CALL and spelling(statement) == "operator=":
        parts = children(statement)
        return parts[0], "", parts[-1]
    inner = operand_of(statement)
    return inner and _assignment(inner)


def _place(target: Cursor) -> tuple[int, Fields] | None:
    """The variable that an expression names, and the fields of it."""
    if target._kind_id == _NAME:
        return referenced(target).address, ()
    parts = children(target) if target._kind_id == _MEMBER else ()
    outer = _place(parts[0]) if parts else None
    return outer and (outer[0], (*outer[1], spelling(target)))


def _changes(cursor: Cursor) -> Iterator[tuple[int, int]]:
    """Each variable that is used otherwise than as a value, which clang shows by a conversion, and where."""
    for child in children(cursor):
        if place := _place(child):
            is_read = cursor._kind_id == Id.UNEXPOSED_EXPR
            yield from [] if is_read else [(place[0], offset_of(cursor))]
        else:
            yield from _changes(child)
