"""Describes the arguments of a call: what was written, and what it is converted to."""

from __future__ import annotations

from typing import Any

from astport.frontend.libclang import (
    WRITTEN,
    Cursor,
    Kind,
    children,
    cindex,
    evaluate,
    extent_of,
    ids,
    lib,
    locate,
    unqualified,
)
from astport.text.facts import Argument, Category, Type

_T = cindex.TypeKind
_CATEGORIES = {
    **dict.fromkeys(range(_T.BOOL.value, _T.INT128.value + 1), Category.INTEGER),
    **dict.fromkeys(ids(_T.FLOAT, _T.DOUBLE, _T.LONGDOUBLE), Category.FLOATING),
    **dict.fromkeys(ids(_T.POINTER, _T.NULLPTR), Category.POINTER),
    **dict.fromkeys(ids(_T.CONSTANTARRAY, _T.INCOMPLETEARRAY, _T.VARIABLEARRAY), Category.ARRAY),
    **dict.fromkeys(ids(_T.LVALUEREFERENCE, _T.RVALUEREFERENCE), Category.REFERENCE),
    _T.ENUM.value: Category.ENUM,
    _T.RECORD.value: Category.RECORD,
    _T.FUNCTIONPROTO.value: Category.FUNCTION,
    **dict.fromkeys(ids(_T.DEPENDENT, _T.UNEXPOSED, _T.AUTO, _T.DEPENDENTSIZEDARRAY), Category.DEPENDENT),
}
_UNEXPOSED = Kind.UNEXPOSED_EXPR.value
_MAY_CONVERT = ids(Kind.CALL_EXPR, Kind.MEMBER_REF_EXPR)
CONVERTERS = ids(Kind.CONSTRUCTOR, Kind.CONVERSION_FUNCTION)
_NUMBERS = ids(
    Kind.INTEGER_LITERAL, Kind.FLOATING_LITERAL, Kind.CHARACTER_LITERAL, Kind.CXX_BOOL_LITERAL_EXPR
)
_NULLS = ids(Kind.GNU_NULL_EXPR, Kind.CXX_NULL_PTR_LITERAL_EXPR)
_AROUND_A_LITERAL = ids(Kind.PAREN_EXPR, Kind.UNARY_OPERATOR, Kind.UNEXPOSED_EXPR)


def describe_type(clang_type: Any) -> Type:
    # A unit has few distinct types, and each has one address while the unit lives.
    known: dict[int, Type] = vars(clang_type._tu).setdefault("described_types", {})
    address = clang_type.data[0]
    return known.get(address) or known.setdefault(address, _describe_type(clang_type))


def _describe_type(clang_type: Any) -> Type:
    canonical = clang_type.get_canonical()
    category = _CATEGORIES.get(canonical._kind_id, Category.OTHER)
    if category is Category.OTHER:
        return Type(clang_type.spelling, canonical.spelling, category, 0)
    bare = canonical if category is Category.ARRAY else unqualified(canonical)
    bare._tu = clang_type._tu
    if "type-parameter-" in bare.spelling:
        category = Category.DEPENDENT
    size = max(canonical.get_size(), 0) if Category.INTEGER <= category <= Category.POINTER else 0
    return Type(clang_type.spelling, bare.spelling, category, size)


def written_arguments(call: Cursor) -> list[Cursor]:
    """A call's arguments without the default ones, which have no place in the source."""
    given = [lib.clang_Cursor_getArgument(call, at) for at in range(lib.clang_Cursor_getNumArguments(call))]
    for argument in given:
        argument._tu = call._tu
    return [argument for argument in given if any(extent_of(argument))]


def as_written(expression: Cursor) -> Cursor:
    """Looks through the implicit conversions around an expression."""
    while _is_implicit(expression) and (inner := children(expression)):
        if extent_of(inner[0]) != extent_of(expression) or not lib.clang_isExpression(inner[0].kind):
            break
        expression = inner[0]
    return expression


def _is_implicit(expression: Cursor) -> bool:
    if expression._kind_id in _MAY_CONVERT:
        return lib.clang_getCursorReferenced(expression)._kind_id in CONVERTERS
    return bool(expression._kind_id == _UNEXPOSED)


def _type_of(cursor: Cursor) -> Any:
    found = lib.clang_getCursorType(cursor)
    found._tu = cursor._tu
    return found


def describe_argument(argument: Cursor, parameter: Any | None) -> Argument:
    written = as_written(argument)
    _, start = locate(WRITTEN, lib.clang_getRangeStart(lib.clang_getCursorExtent(argument)))
    converted_to = None if parameter is None else describe_type(parameter)
    return Argument(start, describe_type(_type_of(written)), converted_to, _literal(written))


def describe_arguments(call: Cursor, *, resolved: bool) -> tuple[Argument, ...]:
    """Once a call is resolved, each argument's outermost node has its parameter's type."""
    return tuple(
        describe_argument(each, _type_of(each) if resolved else None) for each in written_arguments(call)
    )


def is_resolved(call: Cursor) -> bool:
    return bool(_type_of(call)._kind_id != _T.DEPENDENT.value)


def _literal(expression: Cursor) -> str:
    core = expression
    while core._kind_id in _AROUND_A_LITERAL and len(inner := children(core)) == 1:
        core = inner[0]
    if core._kind_id in _NULLS:
        return "0"
    value = evaluate(expression) if core._kind_id in _NUMBERS else None
    return "" if value is None else repr(value)
