"""Finds functions whose declarations disagree on `__host__`, `__device__` or `__global__`.

nvcc merges such declarations into one function. To clang they are overloads, or errors.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from astport.frontend.declarations import Declarations, spaces_among
from astport.frontend.libclang import Cursor, Kind, children
from astport.frontend.places import Places
from astport.model import Span
from astport.tree.nodes import GLOBAL, HOST, ClangError, Context, ErrorKind, Function

_ABOUT_A_SIDE = (ErrorKind.WRONG_SIDE, ErrorKind.HOST_FUNCTION, ErrorKind.NO_OVERLOAD)


class _Head(NamedTuple):
    cursor: Cursor
    spaces: frozenset[str]  # empty if it has no qualifier
    path: str
    span: Span

    def holds(self, error: ClangError) -> bool:
        return error.context.path == self.path and self.span.holds(error.at)

    def is_named_in(self, error: ClangError) -> bool:
        names = (
            each.partition("<")[0].rpartition("::")[2].removeprefix("const ") for each in error.arguments
        )
        return self.cursor.spelling in names


def with_missing_spaces(
    declarations: Declarations, walked: Iterable[Function], errors: list[ClangError]
) -> list[ClangError]:
    """An error for each declaration that lacks a space, in place of the errors that follow from that."""
    about_sides = [error for error in errors if error.kind in _ABOUT_A_SIDE]
    unmatched = [error for error in errors if error.kind is ErrorKind.UNMATCHED_DECLARATION]
    if not (about_sides or unmatched or any(each.context.on_device and not each.body for each in walked)):
        return errors
    places = Places(declarations)
    heads = [
        _Head(
            each,
            spaces_among(children(each)),
            places.file.path,
            places.span(each),
        )
        for each in declarations.functions_in(declarations.unit.cursor)
        if places.enter(each)
    ]
    groups = list(_redeclared(heads))
    misread = [head for group in groups for head in group]

    found = []
    for error in unmatched:
        # A specialisation or an instantiation with no qualifier has its template's.
        around = [each for each in heads if each.holds(error)]
        options = {each.spaces for each in heads if each.spaces and each.cursor.spelling in error.arguments}
        if len(options) == 1 and not any(each.spaces or each in misread for each in around):
            found.append(missing_spaces(error.context.path, error.at, options.pop()))
            misread += around
    elsewhere = [error for error in about_sides if not any(each.holds(error) for each in misread)]
    for group in groups:
        wanted = _merged(group, about_sides, elsewhere)
        for head in group:
            file, at = places.anchor(head.cursor)
            if file and head.spaces != wanted:
                found.append(missing_spaces(file.path, at, wanted - head.spaces))

    mended = {(error.context.path, error.at) for error in found}
    follow = [
        error
        for error in about_sides
        if any(each.holds(error) or each.is_named_in(error) for each in misread)
    ]
    return found + [
        each for each in errors if each not in follow and (each.context.path, each.at) not in mended
    ]


def missing_spaces(path: str, at: int, spaces: Iterable[str]) -> ClangError:
    names = tuple(sorted(spaces, reverse=True))
    message = f"clang needs `{' '.join(names)}` on every declaration of a function"
    return ClangError(
        Span(at, at),
        at,
        Context(path),
        kind=ErrorKind.MISSING_SPACES,
        message=message,
        arguments=names,
        has_flag=True,
    )


def _redeclared(heads: Sequence[_Head]) -> Iterator[list[_Head]]:
    """Two bodies are clang's own overloading by side, which nvcc never saw."""
    groups = defaultdict(list)
    for head in heads:
        groups[head.cursor.get_usr()].append(head)
    for identity, group in groups.items():
        disagree = len({each.spaces or frozenset({HOST}) for each in group}) > 1
        if identity and disagree and sum(each.cursor.is_definition() for each in group) < 2:
            yield group


def _merged(
    group: Sequence[_Head], errors: Sequence[ClangError], elsewhere: Sequence[ClangError]
) -> frozenset[str]:
    """nvcc takes a missing qualifier for `__host__`. That is kept where the host may call the function."""
    wanted = frozenset().union(*(each.spaces for each in group))
    for body in group:
        if body.cursor.is_definition() and not body.spaces and GLOBAL not in wanted:
            needs_device = any(body.holds(each) and not body.is_named_in(each) for each in errors)
            # The host's call of a free function finds this body. That of a member shows as an error.
            may_be_called = body.cursor.kind == Kind.FUNCTION_DECL or any(map(body.is_named_in, elsewhere))
            if may_be_called and not needs_device:
                wanted |= {HOST}
    return wanted
