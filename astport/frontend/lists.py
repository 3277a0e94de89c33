"""Deals the values of a list in braces out to the members that they initialise."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import repeat, takewhile
from typing import Any

from astport.frontend.libclang import Cursor, Id, Kind, children, cindex
from astport.frontend.types import Types
from astport.target.behaviour import HALVES, VECTORS
from astport.tree.nodes import InitList, Literal, Node, Run
from astport.tree.types import UNKNOWN, Type, TypeKind

_DESIGNATOR = re.compile(rb"\.\s*([A-Za-z_]\w*)\s*(?:[={]|([.\[]))")  # the second group leads into the field


def deal_out(
    holder: Cursor, values: Sequence[Node], types: Types
) -> tuple[tuple[Type, ...], tuple[Run, ...]]:
    """The type that each value initialises, and the runs that fill a record whose braces are left out."""
    members: list[Type] = []
    runs: list[Run] = []
    if len(values) != 1 or values[0].type.value.name != types.of(holder).name:  # else it is a copy
        _fill(holder.type, values, types, members, runs)
    return tuple(members), tuple(runs)


def scalars_filled(values: Cursor, types: Types) -> Iterator[tuple[Cursor, Type]]:
    """A list's values with their members' types, as far as those are designated or follow only scalars."""
    members = takewhile(_is_scalar, map(types.describe, _members(values.type)))
    for value in children(values):
        if (named := _designated(value, types)) != UNKNOWN:
            members = takewhile(_is_scalar, ())
            yield children(value)[-1], named
        elif member := next(members, None):
            yield value, member


def designated_members(holder: Cursor, texts: Sequence[bytes], types: Types) -> tuple[Type, ...]:
    """The type of the field that each value's text names. Empty if none has a designator.

    In a template, libclang does not resolve them.
    """
    designators = [_DESIGNATOR.match(each) for each in texts]
    if not any(designators):
        return ()
    fields = {each.spelling.encode(): types.of(each) for each in holder.type.get_canonical().get_fields()}
    return tuple(fields.get(each[1], UNKNOWN) if each and not each[2] else UNKNOWN for each in designators)


def _designated(value: Cursor, types: Types) -> Type:
    parts = children(value) if value._kind_id == Id.UNEXPOSED_EXPR else ()
    return types.of(parts[-2]) if len(parts) > 1 and parts[-2]._kind_id == Id.MEMBER_REF else UNKNOWN


def _is_scalar(member: Type) -> bool:
    return member.kind not in (TypeKind.RECORD, TypeKind.ARRAY)


def _fill(aggregate: Any, values: Sequence[Node], types: Types, members: list[Type], runs: list[Run]) -> None:
    for member in _members(aggregate):
        first, kind = len(members), types.describe(member)
        if first >= len(values):
            return
        if kind.kind in (TypeKind.RECORD, TypeKind.ARRAY) and not _fills(values[first], kind):
            known = len(runs)
            _fill(member, values, types, members, runs)
            if kind.kind is TypeKind.RECORD and len(runs) == known and len(members) > first:
                runs.append(Run(first, len(members) - first, kind))
        if len(members) == first:
            members.append(kind)


def _fills(value: Node, member: Type) -> bool:
    """Whether a value stands for a whole member, or may."""
    is_string = isinstance(value, Literal) and value.value is None
    return (
        is_string
        or isinstance(value, InitList)
        or value.type.is_dependent
        or value.type.name == member.name
        or _is_derived(value, member)
    )


def _is_derived(value: Node, member: Type) -> bool:
    """A record that is no half cannot be a vector's first component, so it converts to the vector."""
    return member.name in VECTORS and value.type.kind is TypeKind.RECORD and value.type.name not in HALVES


def _members(aggregate: Any) -> Iterator[Any]:
    """Nothing for a type that is no aggregate."""
    canonical = aggregate.get_canonical()
    if (element := aggregate.get_array_element_type()).address or (
        element := canonical.get_array_element_type()
    ).address:
        count = canonical.get_array_size()
        yield from repeat(element, count if count >= 0 else sys.maxsize)
    elif canonical.kind == cindex.TypeKind.RECORD:
        record = canonical.get_declaration()
        if not any(child.kind in (Kind.CONSTRUCTOR, Kind.USING_DECLARATION) for child in children(record)):
            named = (each for each in canonical.get_fields() if each.spelling or not each.is_bitfield())
            fields = [each.type for each in (*canonical.get_bases(), *named)]
            yield from fields[:1] if record.kind == Kind.UNION_DECL else fields
