"""Finds the types that arguments end up in, when the standard library passes them on to a constructor."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from astport.frontend.declarations import TEMPLATES, Declarations
from astport.frontend.libclang import (
    Cursor,
    Id,
    children,
    cindex,
    is_expression,
    parameter_types,
    qualified_name,
    template_of,
)
from astport.frontend.types import ALIASES
from astport.target.behaviour import BEHAVIOUR, HANDLES
from astport.tree.types import UNKNOWN, Type, TypeKind, substituted

_FACTS = BEHAVIOUR["standard"]["forwarding"]


def destinations(call: Cursor, callee: Cursor, count: int, declarations: Declarations) -> tuple[Type, ...]:
    """The type that each of a call's arguments initialises. Empty unless it is a call that forwards them."""
    name = declarations.describe(callee).name
    owner, _, word = name.rpartition("::")
    if not name.startswith("std::") or declarations.types.of(call).is_dependent:
        return ()
    if callee._kind_id == Id.CONSTRUCTOR:
        return _taken(call.type, count, declarations) if owner in _FACTS["tuples"] else ()
    if name in _FACTS["makers"]:
        # The result has lost the typedefs of the type that the call names.
        named = [each.type for each in children(_operand(children(call)[0])) if each._kind_id == Id.TYPE_REF]
        made = _listed(call.type.get_canonical())[0]
        written = next((each for each in named if each.get_canonical() == made), made)
        return _taken(written, count, declarations)
    if word not in (*_FACTS["builders"], *_FACTS["copiers"]) or not (holder := _holder(call)):
        return ()
    # An iterator comes first, and is the only parameter that is taken by value.
    position = tuple(UNKNOWN for each in parameter_types(callee.type)[:1] if not each.get_pointee().address)
    held, count = _arguments(holder), count - len(position)
    if _template_name(holder) in _FACTS["maps"]:
        key, value = (substituted(declarations.types.describe(each)) for each in held[:2])
        if count == 1 and word != "try_emplace":
            return (*position, Type(TypeKind.RECORD, "std::pair", arguments=(key, value)))
        return (*position, key, *_taken(held[1], count - 1, declarations))
    if _template_name(holder) not in _FACTS["containers"]:
        return ()
    if word in _FACTS["copiers"] and _template_name(held[0]) not in _FACTS["tuples"]:
        return ()
    return (*position, *_taken(held[0], count, declarations))


def element_of(call: Cursor, declarations: Declarations) -> Type:
    """The handle that the object of a member call holds. UNKNOWN if it may hold the plain integer too."""
    holder = _holder(call) if children(call) else None
    held = [declarations.types.describe(each) for each in (_arguments(holder) if holder else ())]
    handle = next((each for each in held if each.named(HANDLES)), UNKNOWN)
    return handle if all(each.named(HANDLES) for each in held if each.name == handle.name) else UNKNOWN


def _taken(built: Any, count: int, declarations: Declarations) -> tuple[Type, ...]:
    """The types that take so many arguments when a value is built. UNKNOWN where constructors disagree."""
    kind = declarations.types.describe(built)
    if kind.kind is not TypeKind.RECORD:
        return (substituted(kind),)
    if _template_name(built) in _FACTS["tuples"]:
        held = tuple(substituted(declarations.types.describe(each)) for each in _arguments(built))
        return held if count == len(held) else (kind,)
    record = built.get_canonical().get_declaration()
    # libclang shows no members of an implicit instantiation.
    members = children(record) or children(template_of(record))
    overloads = (_parameters(each) for each in members if each._kind_id == Id.CONSTRUCTOR)
    fitting = [
        [declarations.types.of(each) for each in parameters[:count]]
        for parameters in overloads
        if len(parameters) >= count and all(map(_has_default, parameters[count:]))
    ]
    return tuple(_agreed(column, kind) for column in zip(*fitting, strict=True))


def _agreed(overloads: Sequence[Type], record: Type) -> Type:
    """The one integer type that overloads have in a place. An integer argument fits no other kind."""
    given = dict(enumerate(map(substituted, record.arguments)))
    kinds = (each.value for each in overloads)
    bound = (given.get(each.size, UNKNOWN) if each.kind is TypeKind.PARAMETER else each for each in kinds)
    integers = {each.named(HANDLES): each for each in bound if each.is_number}
    return integers.popitem()[1] if len(integers) == 1 else UNKNOWN


def _parameters(constructor: Cursor) -> list[Cursor]:
    return [each for each in children(constructor) if each._kind_id == Id.PARM_DECL]


def _has_default(parameter: Cursor) -> bool:
    return any(map(is_expression, children(parameter)))


def _holder(call: Cursor) -> Any:
    """The type of the object whose member is called, as the code has it. None for another kind of call."""
    member = children(call)[0]
    if member._kind_id != Id.MEMBER_REF_EXPR or not (below := children(member)):
        return None
    kind = _bare(_operand(below[0]).type)
    pointers = (each for each in (kind, kind.get_canonical()) if each.kind == cindex.TypeKind.POINTER)
    return next((each.get_pointee() for each in pointers), kind)


def _operand(expression: Cursor) -> Cursor:
    """An expression without its implicit conversions."""
    while expression._kind_id == Id.UNEXPOSED_EXPR and len(below := children(expression)) == 1:
        expression = below[0]
    return expression


def _bare(kind: Any) -> Any:
    while (alias := kind.get_declaration()) is not None and alias._kind_id in ALIASES:
        kind = alias.underlying_typedef_type
    return kind


def _arguments(kind: Any) -> list[Any]:
    """A class template's arguments, with the typedefs that are written. An alias template writes others."""
    written = dict(enumerate(_listed(_bare(kind))))
    return [
        written[at] if at in written and written[at].get_canonical() == each else each
        for at, each in enumerate(_listed(kind.get_canonical()))
    ]


def _listed(kind: Any) -> list[Any]:
    given = map(kind.get_template_argument_type, range(kind.get_num_template_arguments()))
    return [each for each in given if each.address]


def _template_name(kind: Any) -> str:
    record = kind.get_canonical().get_declaration()
    return qualified_name(record) if record and template_of(record)._kind_id in TEMPLATES else ""
