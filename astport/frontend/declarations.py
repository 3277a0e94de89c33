"""Says whose a declaration is, and what its qualified name is."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any

from astport.frontend.libclang import (
    EXPANDED,
    Cursor,
    Kind,
    children,
    cindex,
    file_name,
    ids,
    is_inline_namespace,
    lib,
    locate,
)
from astport.frontend.requests import FileText
from astport.text.facts import Origin

_real_path = cache(os.path.realpath)
_TRANSPARENT = ids(Kind.LINKAGE_SPEC, Kind.UNEXPOSED_DECL)
_NAMESPACES = _TRANSPARENT | ids(Kind.NAMESPACE)
_RECORDS = ids(Kind.STRUCT_DECL, Kind.CLASS_DECL, Kind.UNION_DECL)
_FUNCTIONS = ids(Kind.FUNCTION_DECL, Kind.FUNCTION_TEMPLATE)
_ALIASES = ids(Kind.TYPEDEF_DECL, Kind.TYPE_ALIAS_DECL)


class Owners:
    """Maps one parse's file handles to the project's files."""

    def __init__(self, unit: Any, files: Sequence[FileText], toolkit_folders: Sequence[str]) -> None:
        self.unit = unit
        self._files = {_real_path(file.path): file for file in files}
        self._toolkit = tuple(toolkit_folders)
        self._by_handle: dict[int | None, FileText | None] = {None: None}

    def file(self, handle: int | None) -> FileText | None:
        if handle not in self._by_handle and handle is not None:
            self._by_handle[handle] = self._files.get(_real_path(file_name(handle)))
        return self._by_handle[handle]

    def origin(self, declaration: Cursor) -> Origin:
        """The first declaration decides, since a project may declare a toolkit's name again."""
        handle, _ = locate(EXPANDED, lib.clang_getCursorLocation(lib.clang_getCanonicalCursor(declaration)))
        if handle is None or self.file(handle):
            return Origin.BORROWED if _only_mentions(declaration) else Origin.PROJECT
        return Origin.TOOLKIT if file_name(handle).startswith(self._toolkit) else Origin.OTHER

    @cached_property
    def functions(self) -> dict[str, list[Cursor]]:
        """The project's free functions by name, each overload once."""
        found: defaultdict[str, dict[str, Cursor]] = defaultdict(dict)
        for function in self._functions_in(self.unit.cursor):
            found[function.spelling][function.get_usr()] = function
        return {name: list(overloads.values()) for name, overloads in found.items()}

    def _functions_in(self, scope: Cursor) -> Iterator[Cursor]:
        for child in children(scope):
            if child._kind_id not in _FUNCTIONS and child._kind_id not in _NAMESPACES:
                continue
            if not self.file(locate(EXPANDED, lib.clang_getCursorLocation(child))[0]):
                continue
            if child._kind_id in _NAMESPACES:
                yield from self._functions_in(child)
            elif lib.clang_getSpecializedCursorTemplate(child)._kind_id not in _FUNCTIONS:
                yield child


def _only_mentions(declaration: Cursor) -> bool:
    """Headers that avoid CUDA's say `struct CUstream_st;` or `typedef CUstream_st* cudaStream_t;`."""
    if not is_global(declaration) or scope_names(declaration):
        return False
    if declaration._kind_id in _ALIASES:
        target = declaration.underlying_typedef_type.get_canonical().get_pointee()
        record = target.get_declaration() if target.kind == cindex.TypeKind.RECORD else None
        return bool(record and record.spelling.lower().startswith(("cu", "nccl")) and _only_mentions(record))
    return declaration._kind_id in _RECORDS and declaration.get_definition() is None


def scopes(declaration: Cursor) -> Iterator[Cursor]:
    """What encloses a declaration, innermost first, less what lookup sees through."""
    scope = declaration.semantic_parent
    while scope is not None and scope._kind_id != Kind.TRANSLATION_UNIT.value:
        is_unseen = (
            scope._kind_id in _TRANSPARENT
            or is_inline_namespace(scope)
            or (scope._kind_id == Kind.ENUM_DECL.value and not scope.is_scoped_enum())
            or (scope._kind_id == Kind.NAMESPACE.value and scope.spelling in ("", "__v1"))
        )
        if not is_unseen:
            yield scope
        scope = scope.semantic_parent


def scope_names(declaration: Cursor) -> list[str]:
    return [scope.spelling for scope in scopes(declaration)][::-1]


def qualified_name(declaration: Cursor) -> str:
    return "::".join([*scope_names(declaration), declaration.spelling])


def is_global(declaration: Cursor) -> bool:
    is_parameter = declaration._kind_id == Kind.PARM_DECL.value
    return not is_parameter and all(scope._kind_id in _NAMESPACES for scope in scopes(declaration))
