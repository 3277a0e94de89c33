"""One walk over the project's own code, which looks only into statements that hold a site."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from typing import Any

from astport.frontend.arguments import (
    CONVERTERS,
    as_written,
    describe_arguments,
    describe_type,
    is_resolved,
    written_arguments,
)
from astport.frontend.declarations import Owners, is_global, qualified_name
from astport.frontend.launches import describe_launch
from astport.frontend.libclang import (
    BREAK,
    CONTINUE,
    EXPANDED,
    RECURSE,
    SPELLED,
    WRITTEN,
    Cursor,
    Kind,
    children,
    cindex,
    extent_of,
    ids,
    lib,
    locate,
    overloads,
)
from astport.frontend.requests import FileText
from astport.frontend.vectors import describe_list, describe_operator
from astport.text.facts import Call, Construction, Declaration, Fact, Origin, Reference

_CONFIGURATION_CALLS = ("__cudaPushCallConfiguration", "cudaConfigureCall")
_CALL = Kind.CALL_EXPR.value
_CONSTRUCTOR = Kind.CONSTRUCTOR.value
_LIST = Kind.INIT_LIST_EXPR.value
_OVERLOADS = Kind.OVERLOADED_DECL_REF.value
_REFERENCES = ids(
    Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR, Kind.TYPE_REF, Kind.TEMPLATE_REF, Kind.NAMESPACE_REF,
    Kind.MEMBER_REF, Kind.VARIABLE_REF, Kind.OVERLOADED_DECL_REF,
)  # fmt: skip
_DECLARATIONS = frozenset(kind.value for kind in Kind if kind.is_declaration()) - ids(
    Kind.CONSTRUCTOR, Kind.DESTRUCTOR, Kind.USING_DECLARATION, Kind.USING_DIRECTIVE,
    Kind.CXX_ACCESS_SPEC_DECL, Kind.FRIEND_DECL, Kind.LINKAGE_SPEC, Kind.UNEXPOSED_DECL, Kind.STATIC_ASSERT,
)  # fmt: skip
_NAMED = _REFERENCES | _DECLARATIONS | {_CALL}
_FUNCTIONS = ids(
    Kind.FUNCTION_DECL, Kind.FUNCTION_TEMPLATE, Kind.CXX_METHOD, Kind.CONSTRUCTOR, Kind.DESTRUCTOR
)
_PREPROCESSING = ids(Kind.MACRO_DEFINITION, Kind.MACRO_INSTANTIATION, Kind.INCLUSION_DIRECTIVE)
# The nodes whose children are whole declarations or statements.
_CONTAINERS = ids(
    Kind.TRANSLATION_UNIT, Kind.NAMESPACE, Kind.LINKAGE_SPEC, Kind.STRUCT_DECL, Kind.CLASS_DECL,
    Kind.CLASS_TEMPLATE, Kind.COMPOUND_STMT, Kind.IF_STMT, Kind.FOR_STMT, Kind.CXX_FOR_RANGE_STMT,
    Kind.WHILE_STMT, Kind.DO_STMT, Kind.CASE_STMT, Kind.DEFAULT_STMT, Kind.LABEL_STMT,
)  # fmt: skip


class Walk:
    def __init__(self, owners: Owners, watched: frozenset[bytes]) -> None:
        self.facts: defaultdict[str, list[Fact]] = defaultdict(list)
        self._owners = owners
        self._unit = owners.unit
        self._watched = watched
        self._meanings: dict[int, tuple[str, Origin] | None] = {}
        self._statement: Cursor = None
        self._function: Cursor = self._unit.cursor
        self._failure: BaseException | None = None

    def run(self) -> None:
        lib.clang_visitChildren(self._unit.cursor, cindex.cursor_visit_callback(self._visit), None)
        if self._failure:
            raise self._failure

    def _visit(self, cursor: Cursor, parent: Cursor, data: None) -> int:
        # ctypes would print an exception and carry on.
        try:
            kind = cursor._kind_id
            if kind in _PREPROCESSING:
                self._preprocessing(cursor)
                return CONTINUE
            if parent._kind_id in _CONTAINERS:
                if not self._holds_site(cursor):
                    return CONTINUE
                self._statement = cursor
                if kind in _FUNCTIONS:
                    self._function = cursor
            if kind in _NAMED:
                self._named(cursor, parent)
            if kind == _LIST or kind in _FUNCTIONS:
                self._list_or_operator(cursor, parent)
            return RECURSE
        except BaseException as failure:
            self._failure = failure
            return BREAK

    def _holds_site(self, cursor: Cursor) -> bool:
        extent = lib.clang_getCursorExtent(cursor)
        handle, start = locate(EXPANDED, lib.clang_getRangeStart(extent))
        file = self._owners.file(handle)
        if file is None:
            return False
        site = _next_site(file, start)
        if site is None:
            return False
        last = lib.clang_getRangeEnd(extent)
        end_handle, end = locate(WRITTEN, last)
        if site <= end or end_handle != handle:
            return True
        # What one macro hands to another seems to end where the outer call starts, before its arguments.
        return locate(SPELLED, last) != (end_handle, end)

    def _preprocessing(self, cursor: Cursor) -> None:
        handle, offset = locate(WRITTEN, lib.clang_getCursorLocation(cursor))
        file = self._owners.file(handle)
        if file is None or _next_site(file, offset) != offset:
            return
        cursor._tu = self._unit
        if (name := cursor.spelling).encode() not in self._watched:
            return
        origin = Origin.PROJECT
        if cursor._kind_id == Kind.MACRO_DEFINITION.value:
            self.facts[file.path].append(Declaration(offset, name, is_global=True))
        elif (definition := cursor.referenced) is not None:
            origin = self._owners.origin(definition)
        self.facts[file.path].append(Reference(offset, name, origin))

    def _named(self, cursor: Cursor, parent: Cursor) -> None:
        cursor._tu = self._unit
        kind = cursor._kind_id
        if kind == _OVERLOADS:
            for declaration in overloads(cursor):
                self._reference(cursor, declaration)
            return
        declaration = cursor if kind in _DECLARATIONS else lib.clang_getCursorReferenced(cursor)
        if declaration._kind_id not in _DECLARATIONS or not (meaning := self._meaning(declaration)):
            if kind == _CALL and declaration._kind_id in CONVERTERS:
                self._construction(cursor, is_constructor=declaration._kind_id == _CONSTRUCTOR)
            elif kind == _CALL and declaration._kind_id not in _DECLARATIONS:
                self._unresolved_call(cursor)
            return
        if kind != _CALL:
            self._reference(cursor, declaration)
        elif meaning[0] in _CONFIGURATION_CALLS:
            self._launch(parent, cursor)
        elif meaning[1] is not Origin.PROJECT:
            self._call(cursor, (children(cursor) or [cursor])[0], meaning[0])

    def _list_or_operator(self, cursor: Cursor, parent: Cursor) -> None:
        file, offset = self._spelled(lib.clang_getCursorLocation(cursor))
        word, describe = (
            (b"{", describe_list) if cursor._kind_id == _LIST else (b"operator", describe_operator)
        )
        if file and file.text.startswith(word, offset):
            cursor._tu = parent._tu = self._unit
            if fact := describe(cursor, parent, offset):
                self.facts[file.path].append(fact)

    def _meaning(self, declaration: Cursor) -> tuple[str, Origin] | None:
        """The qualified name and origin of a declaration, if its name is watched."""
        identity = declaration.data[0]
        if identity not in self._meanings:
            declaration._tu = self._unit
            name = declaration.spelling
            plain = _unversioned(name)
            is_wanted = name.encode() in self._watched or plain.encode() in self._watched
            self._meanings[identity] = (
                (qualified_name(declaration), self._owners.origin(declaration))
                if is_wanted or name in _CONFIGURATION_CALLS
                else None
            )
        return self._meanings[identity]

    def _reference(self, cursor: Cursor, declaration: Cursor) -> None:
        meaning = self._meaning(declaration)
        if meaning is None:
            return
        file, offset, name = self._named_at(lib.clang_getCursorLocation(cursor), meaning[0])
        if file:
            self.facts[file.path].append(Reference(offset, name, meaning[1]))
            if cursor is declaration and meaning[1] is Origin.PROJECT:
                self.facts[file.path].append(Declaration(offset, meaning[0], is_global(cursor)))

    def _unresolved_call(self, call: Cursor) -> None:
        """In a template the callee is a set of overloads, yet some arguments have their types."""
        callee = next(iter(children(call)), None)
        if callee is None or callee._kind_id != Kind.DECL_REF_EXPR.value:
            return
        sets = [child for child in children(callee) if child._kind_id == _OVERLOADS]
        meanings = [self._meaning(declaration) for found in sets for declaration in overloads(found)[:1]]
        if meanings and meanings[0] and meanings[0][1] is not Origin.PROJECT:
            self._call(call, sets[0], meanings[0][0])

    def _construction(self, call: Cursor, *, is_constructor: bool) -> None:
        target = describe_type(call.type).canonical
        if is_constructor:
            operands = written_arguments(call) if target in ("__half", "__nv_bfloat16", "dim3") else []
        else:
            operands = [call] if target == "uint3" else []
        for argument in operands if len(operands) == 1 else ():
            extent, source = argument.extent, describe_type(as_written(argument).type).canonical
            file, start = self._spelled(extent.start)
            # In a macro's body the type may differ from use to use.
            if file and source != target and start == locate(WRITTEN, extent.start)[1]:
                self.facts[file.path].append(
                    Construction(start, locate(WRITTEN, extent.end)[1], source, target)
                )

    def _call(self, call: Cursor, callee: Cursor, name: str) -> None:
        file, offset, name = self._named_at(lib.clang_getCursorLocation(callee), name)
        if file:
            arguments = describe_arguments(call, resolved=is_resolved(call))
            self.facts[file.path].append(Call(offset, name, arguments))

    def _launch(self, launch: Cursor, configuration: Cursor) -> None:
        file, offset = self._spelled(lib.clang_getCursorLocation(configuration))
        if file is None or launch._kind_id != _CALL or not file.text.startswith(b"<", offset):
            return
        launch._tu = self._statement._tu = self._function._tu = self._unit
        is_statement = extent_of(self._statement) == extent_of(launch)
        self.facts[file.path].append(
            describe_launch(launch, configuration, offset, is_statement, self._function, self._owners)
        )

    def _named_at(self, location: Any, name: str) -> tuple[FileText | None, int, str]:
        """Where the project spells a name, and the name as it is spelled."""
        file, offset = self._spelled(location)
        if file is None and (plain := _unversioned(name)) != name:
            handle, offset = locate(WRITTEN, location)
            file = self._owners.file(handle)
            return (file if file and file.text.startswith(plain.encode(), offset) else None), offset, plain
        return file, offset, name

    def _spelled(self, location: Any) -> tuple[FileText | None, int]:
        handle, offset = locate(SPELLED, location)
        return self._owners.file(handle), offset


def _next_site(file: FileText, offset: int) -> int | None:
    at = bisect_left(file.sites, offset)
    return file.sites[at] if at < len(file.sites) else None


def _unversioned(name: str) -> str:
    """The toolkit's macros turn cuMemAlloc into cuMemAlloc_v2, and that perhaps into cuMemAlloc_v2_ptds."""
    return name.removesuffix("_ptds").removesuffix("_ptsz").removesuffix("_v2").removesuffix("_v3")
