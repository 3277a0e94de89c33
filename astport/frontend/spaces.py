"""Finds functions whose declarations disagree on `__host__`, `__device__` or `__global__`.

nvcc merges such declarations into one function. To clang they are overloads, or errors.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from astport.frontend.declarations import Owners
from astport.frontend.libclang import EXPANDED, SPELLED, WRITTEN, Cursor, Kind, children, ids, lib, locate
from astport.frontend.requests import FileText
from astport.model import Span
from astport.text.facts import Diagnostic, MissingSpaces

Error = tuple[str, Diagnostic]

_HOST, _DEVICE, _GLOBAL = "__host__", "__device__", "__global__"
_SPACES = {Kind.CUDAHOST_ATTR: _HOST, Kind.CUDADEVICE_ATTR: _DEVICE, Kind.CUDAGLOBAL_ATTR: _GLOBAL}
_FUNCTIONS = ids(
    Kind.FUNCTION_DECL, Kind.FUNCTION_TEMPLATE, Kind.CXX_METHOD, Kind.CONSTRUCTOR, Kind.DESTRUCTOR,
    Kind.CONVERSION_FUNCTION,
)  # fmt: skip
_SCOPES = ids(
    Kind.NAMESPACE, Kind.LINKAGE_SPEC, Kind.STRUCT_DECL, Kind.CLASS_DECL, Kind.CLASS_TEMPLATE,
    Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION, Kind.FRIEND_DECL,
)  # fmt: skip
_DEVICE_PROTOTYPE = re.compile(rb"__device__[^;{}=#()]*+\([^;{}]*\)\s*;")
_UNMATCHED = re.compile(
    r"(?:out-of-line definition of|no function template matches function template specialization"
    r"|explicit instantiation of) '([^']+)'"
)
_ABOUT_A_SIDE = re.compile(
    r"__(host|device|global)__|no matching (member function|function|constructor)|suitable getter"
)


class _Function(NamedTuple):
    cursor: Cursor
    spaces: frozenset[str]  # empty if it has no qualifier
    path: str
    extent: Span

    def holds(self, error: Error) -> bool:
        return error[0] == self.path and self.extent.holds(error[1].offset)


def find_missing_spaces(
    owners: Owners, files: Sequence[FileText], errors: list[Error]
) -> tuple[list[tuple[str, MissingSpaces]], list[Error]]:
    """What each declaration lacks, and the errors that do not follow from that."""
    about_sides = [error for error in errors if _ABOUT_A_SIDE.search(error[1].message)]
    unmatched = [(error, said[1]) for error in errors if (said := _UNMATCHED.match(error[1].message))]
    if not (about_sides or unmatched or any(_DEVICE_PROTOTYPE.search(file.text) for file in files)):
        return [], errors
    functions = list(_functions_in(owners, owners.unit.cursor))
    groups = list(_redeclared(functions))
    misread = [function for group in groups for function in group]

    found = []
    for error, name in unmatched:
        # A specialisation or an instantiation with no qualifier has its template's.
        places = [each for each in functions if each.holds(error)]
        options = {each.spaces for each in functions if each.spaces and each.cursor.spelling == name}
        if len(options) == 1 and not any(each.spaces or each in misread for each in places):
            found.append((error[0], MissingSpaces(error[1].offset, tuple(sorted(options.pop())))))
            misread += places
    elsewhere = [error for error in about_sides if not any(each.holds(error) for each in misread)]
    for group in groups:
        wanted = _merged(group, about_sides, elsewhere)
        for function in group:
            handle, offset = locate(SPELLED, lib.clang_getCursorLocation(function.cursor))
            if (file := owners.file(handle)) and function.spaces != wanted:
                found.append((file.path, MissingSpaces(offset, tuple(sorted(wanted - function.spaces)))))

    mended = {(path, fact.offset) for path, fact in found}
    follow = {
        error for error in about_sides if any(each.holds(error) or _names(error, each) for each in misread)
    }
    return found, [
        error for error in errors if error not in follow and (error[0], error[1].offset) not in mended
    ]


def _functions_in(owners: Owners, scope: Cursor) -> Iterator[_Function]:
    for child in children(scope):
        if child._kind_id not in _FUNCTIONS and child._kind_id not in _SCOPES:
            continue
        extent = lib.clang_getCursorExtent(child)
        handle, start = locate(EXPANDED, lib.clang_getRangeStart(extent))
        if not (file := owners.file(handle)):
            continue
        if child._kind_id in _SCOPES:
            yield from _functions_in(owners, child)
        else:
            spaces = frozenset(_SPACES[each.kind] for each in children(child) if each.kind in _SPACES)
            end = locate(WRITTEN, lib.clang_getRangeEnd(extent))[1]
            yield _Function(child, spaces, file.path, Span(start, end))


def _redeclared(functions: Sequence[_Function]) -> Iterator[list[_Function]]:
    """Two bodies are clang's own overloading by side, which nvcc never saw."""
    groups = defaultdict(list)
    for function in functions:
        groups[function.cursor.get_usr()].append(function)
    for identity, group in groups.items():
        disagree = len({each.spaces or frozenset({_HOST}) for each in group}) > 1
        if identity and disagree and sum(each.cursor.is_definition() for each in group) < 2:
            yield group


def _merged(
    group: Sequence[_Function], errors: Sequence[Error], elsewhere: Sequence[Error]
) -> frozenset[str]:
    """nvcc takes a missing qualifier for `__host__`. That is kept where the host may call the function."""
    wanted = frozenset().union(*(each.spaces for each in group))
    for body in group:
        if body.cursor.is_definition() and not body.spaces and _GLOBAL not in wanted:
            needs_device = any(body.holds(each) and not _names(each, body) for each in errors)
            # The host's call of a free function finds this body. That of a member shows as an error.
            may_be_called = body.cursor.kind == Kind.FUNCTION_DECL or any(
                _names(each, body) for each in elsewhere
            )
            if may_be_called and not needs_device:
                wanted |= {_HOST}
    return wanted


def _names(error: Error, function: _Function) -> bool:
    return bool(
        re.search(rf"'(const )?(\w+::)*{re.escape(function.cursor.spelling)}(<.*>)?'", error[1].message)
    )
