"""Finds, from tokens, the declarations in a file that become one function once types are renamed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from astport.semantics.uses import Use, qualified_run
from astport.semantics.view import View
from astport.syntax import Source, is_identifier

_AFTER_PARAMETERS = (b"{", b";", b"const", b"noexcept", b"override", b"->", b":", b"=")
_BEFORE_A_CALL = (b"return", b"else", b"do", b"throw", b"new", b"case")
_NOT_A_NAME = frozenset(b"void bool char short int long unsigned float double".split())
_QUALIFIERS = frozenset(b"const volatile enum struct __restrict__".split())


class Overload(NamedTuple):
    start: int  # the declaration's first token
    name: int
    parameters: range


def overloads_named_with(view: View, uses: Iterable[Use]) -> Iterator[list[Overload]]:
    """For each function that has one of these uses among its parameters, the groups of equal overloads."""
    source = view.source
    names = {name for use in uses if (name := _function_around(source, use.token))}
    for name in sorted(names):
        groups = defaultdict(list)
        for token in source.find(name):
            if overload := _declaration_at(source, token):
                written = tuple(source.run(qualified_run(source, token)))
                types = tuple(_type_of(view, each) for each in source.split(overload.parameters))
                groups[_scope_name(source, token), written, types].append(overload)
        yield from (group for group in groups.values() if len(group) > 1)


def _function_around(source: Source, token: int) -> bytes:
    """The name before the parenthesis that holds a token."""
    while token > 0 and source.words[token] not in (b"(", b";", b"{", b"}"):
        token = (source.partner(token) or token if source.words[token] == b")" else token) - 1
    return (
        source.words[token - 1]
        if source.words[token] == b"(" and is_identifier(source.words[token - 1])
        else b""
    )


def _declaration_at(source: Source, name: int) -> Overload | None:
    closing = source.partner(name + 1) if source.words[name + 1] == b"(" else None
    if closing is None or source.directive_at(name) or source.after(closing) not in _AFTER_PARAMETERS:
        return None
    start = qualified_run(source, name).start
    result = source.before(start)
    if result in _BEFORE_A_CALL or not (is_identifier(result) or result in (b"*", b"&", b">")):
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


def _type_of(view: View, parameter: range) -> bytes:
    source = view.source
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
        twin = view.use_at[token].symbol.twin if token in view.use_at else None
        words.append(twin.encode() if twin else source.words[token])
    is_indirect = b"*" in words or b"&" in words
    constness = b"const " * (is_indirect and source.words[parameter.start] == b"const")
    return constness + b" ".join(words).replace(b"hipDeviceptr_t", b"void *")
