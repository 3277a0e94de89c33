"""Describes a project's operators on vector types, and the lists in braces that fill such types."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import repeat
from typing import Any

from astport.frontend.arguments import as_written, describe_type
from astport.frontend.libclang import Cursor, Kind, children, cindex, ids
from astport.text.facts import Category, Operator, Run, VectorList
from astport.text.vectors import VECTORS

_T = cindex.TypeKind
_ARRAYS = ids(_T.CONSTANTARRAY, _T.INCOMPLETEARRAY, _T.DEPENDENTSIZEDARRAY)
_REFERENCES = ids(_T.LVALUEREFERENCE, _T.RVALUEREFERENCE)
_NAMESPACES = ids(Kind.TRANSLATION_UNIT, Kind.NAMESPACE, Kind.LINKAGE_SPEC)


def describe_operator(function: Cursor, parent: Cursor, offset: int) -> Operator | None:
    """None for a member, which none of HIP's operators can displace."""
    if function.semantic_parent._kind_id not in _NAMESPACES:
        return None
    types = [child.type.get_canonical() for child in children(function) if child.kind == Kind.PARM_DECL]
    operands = (describe_type(each.get_pointee() if each._kind_id in _REFERENCES else each) for each in types)
    return Operator(
        offset, tuple(operands), function.canonical == function and parent._kind_id in _NAMESPACES
    )


def describe_list(braces: Cursor, parent: Cursor, offset: int) -> VectorList | None:
    """None unless the list gives some vector its values one by one."""
    # In a template the list has no type until it is instantiated.
    kind = (parent if parent._kind_id == Kind.VAR_DECL.value else braces).type.get_canonical()
    element = kind
    while element._kind_id in _ARRAYS:
        element = element.element_type.get_canonical()
    if element._kind_id != _T.RECORD.value:
        is_generic = describe_type(element).category is Category.DEPENDENT
        return VectorList(offset, len(children(braces)), "", ()) if is_generic else None
    values = [_value_type(value) for value in children(braces)]
    if (name := describe_type(kind).canonical) in VECTORS:
        return None if values == [name] else VectorList(offset, len(values), name, ())
    runs: list[Run] = []
    _fill(kind, values, 0, runs)
    return VectorList(offset, len(values), "", tuple(runs)) if runs else None


def _value_type(value: Cursor) -> str | None:
    """None for a value that surely fills a whole member, or whose type is not known."""
    if value.kind in (Kind.INIT_LIST_EXPR, Kind.STRING_LITERAL):
        return None
    described = describe_type(as_written(value).type)
    return None if described.category in (Category.DEPENDENT, Category.OTHER) else described.canonical


def _fill(aggregate: Any, values: list[str | None], position: int, runs: list[Run]) -> int:
    """Deals the values out as C++ does where inner braces are left out. Returns the first one left."""
    for member in _members(aggregate):
        if position >= len(values):
            break
        name = describe_type(member).canonical
        if values[position] in (None, name):
            position += 1
        elif name in VECTORS:
            count = min(VECTORS[name].rank, len(values) - position)
            runs.append(Run(position, count, name))
            position += count
        else:
            position = max(_fill(member, values, position, runs), position + 1)
    return position


def _members(aggregate: Any) -> Iterator[Any]:
    """Nothing for a type that is no aggregate."""
    if aggregate._kind_id in _ARRAYS:
        count = aggregate.get_array_size()
        yield from repeat(aggregate.element_type.get_canonical(), count if count >= 0 else sys.maxsize)
    elif aggregate._kind_id == _T.RECORD.value and aggregate.is_pod():
        record = aggregate.get_declaration()
        if not any(child.kind in (Kind.CONSTRUCTOR, Kind.CXX_BASE_SPECIFIER) for child in children(record)):
            fields = [field.type.get_canonical() for field in aggregate.get_fields()]
            yield from fields[:1] if record.kind == Kind.UNION_DECL else fields
