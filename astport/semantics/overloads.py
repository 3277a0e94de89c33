"""Finds, from tokens, the declarations that become one function once types are renamed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from astport.model import display
from astport.semantics.setting import Identity
from astport.semantics.uses import qualified_run
from astport.target.catalog import Catalog
from astport.text import Source, is_identifier

_AFTER_PARAMETERS = (b"{", b";", b"const", b"noexcept", b"override", b"->", b":", b"=")
BEFORE_A_CALL = (b"return", b"else", b"do", b"throw", b"new", b"case")
_NOT_A_NAME = frozenset(b"void bool char short int long unsigned float double".split())
_QUALIFIERS = frozenset(b"const volatile enum struct __restrict__".split())
_STATUS = frozenset((b"cudaError_t", b"cudaError"))


class Overload(NamedTuple):
    start: int  # the declaration's first token
    name: int
    parameters: range


def overloads_taking(
    source: Source, catalog: Catalog, types: Iterable[int]
) -> dict[Identity, list[Overload]]:
    """For each function that has one of these tokens among its parameters, the groups of equal overloads."""
    names = {name for token in types if (name := _function_around(source, token))}
    groups = defaultdict(list)
    for token in source.find(*names):
        if overload := _declaration_at(source, token):
            written = b"".join(source.run(qualified_run(source, token)))
            parameters = tuple(_type_of(source, catalog, each) for each in source.split(overload.parameters))
            groups[source.words[token], _scope_name(source, token), written, parameters].append(overload)
    return groups


def runtime_status_overloads(source: Source, catalog: Catalog) -> frozenset[Identity]:
    """The functions at namespace scope that take a `cudaError_t`."""
    statuses = source.find(*_STATUS)
    return frozenset(
        identity
        for identity, group in overloads_taking(source, catalog, statuses).items()
        if not any(map(bytes.isdigit, identity[1]))
        and any(not _STATUS.isdisjoint(source.run(each.parameters)) for each in group)
    )


def _function_around(source: Source, token: int) -> bytes:
    """The name before the parenthesis that holds a token."""
    while token > 0 and source.words[token] not in (b"(", b";", b"{", b"}"):
        token = source.across(token, b")") - 1
    return (
        source.words[token - 1]
        if source.words[token] == b"(" and is_identifier(source.words[token - 1])
        else b""
    )


def _declaration_at(source: Source, name: int) -> Overload | None:
    closing = source.closing_parenthesis(name + 1)
    if closing is None or source.directive_at(name) or source.after(closing) not in _AFTER_PARAMETERS:
        return None
    start = qualified_run(source, name).start
    result = source.before(start)
    if result in BEFORE_A_CALL or not (is_identifier(result) or result in (b"*", b"&", b">")):
        return None
    while (
        start
        and source.words[start - 1] not in (b";", b"{", b"}", b":")
        and not source.directive_at(start - 1)
    ):
        start -= 1
    return Overload(start, name, range(name + 2, closing))


def _scope_name(source: Source, token: int) -> tuple[bytes, ...]:
    """A namespace may be opened twice, so scopes are told apart by the words before their braces."""
    scope = source.scope_at(token)
    if scope and source.words[scope.start - 2] != b"namespace":
        return (b"%d" % scope.start,)
    return (source.words[scope.start - 1], *_scope_name(source, scope.start)) if scope else ()


def _type_of(source: Source, catalog: Catalog, parameter: range) -> bytes:
    stop = next((token for token in parameter if source.words[token] == b"="), parameter.stop)
    tokens = [token for token in range(parameter.start, stop) if source.words[token] not in _QUALIFIERS]
    last = source.words[tokens[-1]] if tokens else b""
    if (
        len(tokens) > 1
        and is_identifier(last)
        and last not in _NOT_A_NAME
        and source.words[tokens[-2]] != b"::"
    ):
        tokens.pop()  # the parameter's name
    words = []
    for token in tokens:
        symbol = catalog.get(display(source.words[token]))
        words.append(symbol.twin.encode() if symbol and symbol.twin else source.words[token])
    is_indirect = b"*" in words or b"&" in words
    constness = b"const " * (is_indirect and source.words[parameter.start] == b"const")
    return constness + b" ".join(words).replace(b"hipDeviceptr_t", b"void *")
