"""Describes the arguments of a call: what was written, and what it is converted to."""

from __future__ import annotations

from typing import Any

from astport.frontend.libclang import WRITTEN, Cursor, Kind, cindex, evaluate, ids, lib, locate, unqualified
from astport.syntax.facts import Argument, Category, Type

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
_CONVERTERS = ids(Kind.CONSTRUCTOR, Kind.CONVERSION_FUNCTION)
_NUMBERS = ids(
    Kind.INTEGER_LITERAL, Kind.FLOATING_LITERAL, Kind.CHARACTER_LITERAL, Kind.CXX_BOOL_LITERAL_EXPR
)
_NULLS = ids(Kind.GNU_NULL_EXPR, Kind.CXX_NULL_PTR_LITERAL_EXPR)
_AROUND_A_LITERAL = ids(Kind.PAREN_EXPR, Kind.UNARY_OPERATOR, Kind.UNEXPOSED_EXPR)


def describe_type(clang_type: Any) -> Type:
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
    given = (argument for argument in call.get_arguments() if argument is not None)
    return [argument for argument in given if lib.clang_getCursorExtent(argument).begin_int_data]


def as_written(expression: Cursor) -> Cursor:
    """Looks through the implicit conversions around an expression."""
    while _is_implicit(expression):
        inner = list(expression.get_children())
        if len(inner) < 1 or inner[0].extent != expression.extent or not inner[0].kind.is_expression():
            break
        expression = inner[0]
    return expression


def _is_implicit(expression: Cursor) -> bool:
    if expression._kind_id in ids(Kind.CALL_EXPR, Kind.MEMBER_REF_EXPR):
        return lib.clang_getCursorReferenced(expression)._kind_id in _CONVERTERS
    return bool(expression._kind_id == Kind.UNEXPOSED_EXPR.value)


def describe_argument(argument: Cursor, parameter: Any | None) -> Argument:
    written = as_written(argument)
    _, start = locate(WRITTEN, lib.clang_getRangeStart(lib.clang_getCursorExtent(argument)))
    converted_to = None if parameter is None else describe_type(parameter)
    return Argument(start, describe_type(written.type), converted_to, _literal(written))


def describe_arguments(call: Cursor, *, resolved: bool) -> tuple[Argument, ...]:
    """Once a call is resolved, each argument's outermost node has its parameter's type."""
    return tuple(describe_argument(each, each.type if resolved else None) for each in written_arguments(call))


def is_resolved(call: Cursor) -> bool:
    return bool(call.type._kind_id != _T.DEPENDENT.value)


def _literal(expression: Cursor) -> str:
    core = expression
    while core._kind_id in _AROUND_A_LITERAL and len(inner := list(core.get_children())) == 1:
        core = inner[0]
    if core._kind_id in _NULLS:
        return "0"
    value = evaluate(expression) if core._kind_id in _NUMBERS else None
    return "" if value is None else repr(value)
