"""Finds the parameters of what a value calls: a function, a pointer to one, a lambda or a `std::function`."""

from __future__ import annotations

from typing import Any

from astport.frontend.declarations import FUNCTIONS, Declarations
from astport.frontend.libclang import (
    Cursor,
    Id,
    Kind,
    below,
    children,
    cindex,
    ids,
    is_expression,
    operator_symbol,
    parameter_types,
    qualified_name,
    referenced,
    spelling,
)
from astport.frontend.types import ALIASES, INDIRECTIONS
from astport.target.behaviour import BEHAVIOUR
from astport.tree.types import Type, substituted

_FACTS = BEHAVIOUR["standard"]["forwarding"]
_WRAPPERS = ids(Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR)
_OPERATORS = ids(Kind.UNARY_OPERATOR, Kind.BINARY_OPERATOR)
_BEFORE_A_FUNCTION = ("&", "*", ".*", "->*")
_NAMES = ids(Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR)
_IN_A_TYPE = ids(Kind.DECL_REF_EXPR, Kind.TYPE_REF)
_WITH_OWN_NAMES = ids(Kind.PARM_DECL, Kind.COMPOUND_STMT)
_DEEPEST = 8  # of declarations whose types name others


def operand(value: Cursor, declarations: Declarations) -> Cursor:
    """A value without brackets, implicit conversions, copies and the calls that only pass it on."""
    while parts := [each for each in children(value) if is_expression(each)]:
        target = referenced(value) if value._kind_id == Id.CALL_EXPR else value
        is_copy = target._kind_id == Id.CONSTRUCTOR and (
            target.is_copy_constructor() or target.is_move_constructor()
        )
        is_passed = target._kind_id in FUNCTIONS and declarations.describe(target).name in _FACTS["passers"]
        if not (is_copy or is_passed or (value._kind_id in _WRAPPERS and len(parts) == 1)):
            break
        value = parts[-1]
    return value


def function_in(value: Cursor, declarations: Declarations) -> Cursor:
    """A callable value without any `&`, `*` or `object.*` before it."""
    value = operand(value, declarations)
    while value._kind_id in _OPERATORS and operator_symbol(value) in _BEFORE_A_FUNCTION:
        value = operand(children(value)[-1], declarations)
    return value


def takes_an_object(value: Cursor, declarations: Declarations) -> bool:
    """Whether a callable value is a member function, or a pointer to one."""
    target = referenced(function_in(value, declarations))
    is_method = target._kind_id == Id.CXX_METHOD and not target.is_static_method()
    return is_method or bool(value.type.get_canonical().kind == cindex.TypeKind.MEMBERPOINTER)


def parameters_of(value: Cursor, declarations: Declarations) -> list[Type]:
    """Empty if they are not known. Those that may have lost a typedef are marked as substituted."""
    value = function_in(value, declarations)
    kind = value.type.get_canonical()
    if kind.kind == cindex.TypeKind.RECORD and not _holds_a_function(kind):
        written = kinds = _of_call_operator(kind)
    else:
        kinds = _parameters(value.type)
        plain = [each.get_canonical() for each in kinds]
        written = (
            _written_in(referenced(value), plain, _DEEPEST) if plain and value._kind_id in _NAMES else []
        )
    found = [declarations.types.describe(each).value for each in written or kinds]
    return found if written else [*map(substituted, found)]


def _parameters(kind: Any) -> list[Any]:
    """With the typedefs that libclang still shows."""
    canonical, declaration = kind.get_canonical(), kind.get_declaration()
    if declaration is not None and declaration._kind_id in ALIASES:
        return _parameters(declaration.underlying_typedef_type)
    if canonical.kind == cindex.TypeKind.FUNCTIONPROTO:
        return parameter_types(kind)
    if canonical._kind_id in INDIRECTIONS:
        written, plain = kind.get_pointee(), canonical.get_pointee()
    elif canonical.kind == cindex.TypeKind.RECORD and _holds_a_function(canonical):
        written, plain = kind.get_template_argument_type(0), canonical.get_template_argument_type(0)
    else:
        return []
    return _parameters(written if written.address and written.get_canonical() == plain else plain)


def _holds_a_function(record: Any) -> bool:
    return qualified_name(record.get_declaration()) in _FACTS["function-holders"]


def _of_call_operator(record: Any) -> list[Any]:
    """Empty if it has several, as it may have through a using-declaration."""
    operators = [each for each in children(record.get_declaration()) if spelling(each) == "operator()"]
    is_one = len(operators) == 1 and operators[0]._kind_id in FUNCTIONS
    return parameter_types(operators[0].type) if is_one else []


def _written_in(declaration: Cursor, plain: list[Any], depth: int) -> list[Any]:
    """These parameters as a declaration spells them, or a typedef or a function that it names."""
    own = [each.type for each in below(declaration, [Id.PARM_DECL], _WITH_OWN_NAMES)]
    if [each.get_canonical() for each in own] == plain:
        return own
    if declaration._kind_id in FUNCTIONS or not depth:
        return []
    named = map(referenced, below(declaration, _IN_A_TYPE, _WITH_OWN_NAMES))
    found = (_written_in(each, plain, depth - 1) for each in named if each._kind_id in FUNCTIONS | ALIASES)
    return next(filter(None, found), [])
