"""Turns libclang's types into `Type`s."""

from __future__ import annotations

from typing import Any

from astport.frontend.libclang import (
    NAMESPACES,
    Cursor,
    Kind,
    cindex,
    ids,
    lib,
    parameter_types,
    qualified_name,
    scopes,
    type_spelling,
    unqualified,
)
from astport.frontend.sharing import SharedValues
from astport.target.behaviour import BEHAVIOUR
from astport.tree.types import UNKNOWN, Type, TypeKind

_T = cindex.TypeKind
_KINDS = {
    **dict.fromkeys(range(_T.BOOL.value, _T.INT128.value + 1), TypeKind.INTEGER),
    **dict.fromkeys(ids(_T.FLOAT, _T.DOUBLE, _T.LONGDOUBLE), TypeKind.FLOATING),
    **dict.fromkeys(ids(_T.POINTER, _T.NULLPTR), TypeKind.POINTER),
    **dict.fromkeys(ids(_T.CONSTANTARRAY, _T.INCOMPLETEARRAY, _T.VARIABLEARRAY), TypeKind.ARRAY),
    **dict.fromkeys(ids(_T.LVALUEREFERENCE, _T.RVALUEREFERENCE), TypeKind.REFERENCE),
    **dict.fromkeys(ids(_T.DEPENDENT, _T.UNEXPOSED, _T.AUTO, _T.OVERLOAD), TypeKind.UNKNOWN),
    _T.DEPENDENTSIZEDARRAY.value: TypeKind.ARRAY,
    _T.ENUM.value: TypeKind.ENUM,
    _T.RECORD.value: TypeKind.RECORD,
    _T.FUNCTIONPROTO.value: TypeKind.FUNCTION,
}
ALIASES = ids(Kind.TYPEDEF_DECL, Kind.TYPE_ALIAS_DECL)
INDIRECTIONS = ids(_T.POINTER, _T.LVALUEREFERENCE, _T.RVALUEREFERENCE, _T.MEMBERPOINTER)
_SAME_IN_HIP = BEHAVIOUR["types"]["aliases"]
_PARAMETER = "type-parameter-"  # clang's canonical name, followed by the depth and the position
_DEEPEST_ARGUMENTS = 2  # template libraries nest them without end


class Types:
    """A unit has few distinct types, and each has one address while the unit lives."""

    def __init__(self, values: SharedValues) -> None:
        self._values = values
        self.global_aliases: set[str] = set()  # the typedefs seen so far that any code can name
        self.records: list[Any] = []  # libclang's types for the records seen so far
        self._known: list[dict[int | None, Type]] = [{None: UNKNOWN} for _ in range(_DEEPEST_ARGUMENTS + 1)]

    def of(self, cursor: Cursor) -> Type:
        clang_type = lib.clang_getCursorType(cursor)
        return self._known[0].get(clang_type.address) or self.describe(clang_type)

    def describe(self, clang_type: Any, depth: int = 0) -> Type:
        known, address = self._known[depth], clang_type.address
        if address not in known:
            known[address] = self._values.kept(self._describe(clang_type, depth))
        return known[address]

    def _describe(self, clang_type: Any, depth: int) -> Type:
        canonical = clang_type.get_canonical()
        kind = _KINDS.get(canonical._kind_id, TypeKind.OTHER)
        bare = canonical if kind is TypeKind.ARRAY else unqualified(canonical)
        name, aliases, plain = type_spelling(bare), [], clang_type
        if kind is TypeKind.RECORD:
            self.records.append(canonical)
            name = _SAME_IN_HIP.get(name, name)
        while (alias := plain.get_declaration()) is not None and alias._kind_id in ALIASES:
            aliases.append(qualified_name(alias))
            if all(scope._kind_id in NAMESPACES for scope in scopes(alias)):
                self.global_aliases.add(aliases[-1])
            plain = alias.underlying_typedef_type
        # Where the sugar has the same form, its parts still have their typedefs.
        form = plain if plain._kind_id in (canonical._kind_id, _T.AUTO.value) else canonical
        inner, arguments, size = None, [], 0
        if kind in (TypeKind.POINTER, TypeKind.REFERENCE):
            inner = form.get_pointee()
        elif kind is TypeKind.ARRAY:
            form = canonical if form._kind_id == _T.AUTO.value else form
            inner, size = form.get_array_element_type(), max(canonical.get_array_size(), 0)
        elif kind is TypeKind.FUNCTION:
            form = canonical if form._kind_id == _T.AUTO.value else form
            inner, arguments = form.get_result(), parameter_types(form)
        elif kind in (TypeKind.INTEGER, TypeKind.FLOATING):
            size = canonical.get_size()
        elif name.startswith(_PARAMETER) and (position := name.rpartition("-")[2]).isdigit():
            kind, size = TypeKind.PARAMETER, int(position)
        elif depth < _DEEPEST_ARGUMENTS:
            given = map(plain.get_template_argument_type, range(plain.get_num_template_arguments()))
            arguments, depth = [each for each in given if each.address], depth + 1
        inner = inner and self.describe(inner, depth)
        if inner and kind is TypeKind.ARRAY and canonical.is_const_qualified():
            inner = inner._replace(is_const=True)  # clang moves an element's `const` to the array
        return Type(
            kind,
            name,
            type_spelling(clang_type),
            tuple(aliases),
            inner,
            tuple(self.describe(each, depth) for each in arguments),
            size,
            canonical.is_const_qualified(),
            canonical.is_volatile_qualified(),
            is_substituted=kind is TypeKind.INTEGER
            and plain._kind_id == _T.UNEXPOSED.value
            and not type_spelling(plain).startswith("__"),
        )
