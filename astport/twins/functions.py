"""Finds the functions that a file declares or defines, from its tokens."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from astport.model import Span
from astport.text import is_identifier, is_string
from astport.text.tokens import Tokens

_RECORDS = {b"struct", b"class", b"union"}
_ACCESS = {b"public", b"protected", b"private"}
_NO_FUNCTION = {b"typedef", b"using", b"static_assert", b"enum", b"friend", b"asm"}
# These take brackets and name no function.
ATTRIBUTES = {b"__attribute__", b"__declspec", b"__launch_bounds__", b"__align__", b"alignas", b"__maxnreg__"}
_BRACKETED = {*ATTRIBUTES, b"decltype", b"noexcept", b"requires", b"throw"}
_DEEPEST = 100


class Function(NamedTuple):
    name: tuple[bytes, ...]  # the words of its qualified name, with those of the scopes around it
    span: Span  # of the name
    head: range  # the tokens before the name: template parameters, specifiers and result
    parameters: list[range]
    tail: range  # the tokens after the parameters
    is_defined: bool
    is_internal: bool  # static, or in a namespace with no name


class _Scope(NamedTuple):
    names: tuple[bytes, ...] = ()
    is_record: bool = False
    is_internal: bool = False
    depth: int = 0


def functions(code: Tokens) -> list[Function]:
    return list(_in_scope(code, range(len(code.words) - 1), _Scope()))


def _in_scope(code: Tokens, tokens: range, scope: _Scope) -> Iterator[Function]:
    for head, body in _statements(code, tokens):
        head = _without_macro_lines(code, head)
        outer = _outside_templates(code, head)
        words = [code.words[token] for token in outer]
        if function := _function(code, head, outer, body is not None, scope):
            yield function
        elif body is not None and scope.depth < _DEEPEST and (inner := _inner_scope(words, scope)):
            yield from _in_scope(code, body, inner._replace(depth=scope.depth + 1))


def _statements(code: Tokens, tokens: range) -> Iterator[tuple[range, range | None]]:
    """What stands before each `;` or block, with the inside of the block."""
    start = tokens.start
    in_initialisers = False
    for token in code.top_level(tokens):
        word, previous = code.words[token], code.words[token - 1]
        if word == b"{" and not (in_initialisers and (is_identifier(previous) or previous == b">")):
            closing = code.partner(token) or token
            yield range(start, token), range(token + 1, closing)
            start, in_initialisers = closing + 1, False
        elif word == b";":
            yield range(start, token), None
            start, in_initialisers = token + 1, False
        elif word == b":" and previous in _ACCESS:
            start = token + 1
        elif word == b":" and previous in (b")", b"noexcept"):
            in_initialisers = True


def _without_macro_lines(code: Tokens, head: range) -> range:
    """Skips lines such as `INSTANTIATE(float)` that need no semicolon, and so run into what follows."""
    while head and code.words[head.start].isupper() and code.words[head.start + 1] == b"(":
        after = (code.partner(head.start + 1) or head.stop) + 1
        if after >= head.stop or not is_identifier(code.words[after]):
            break
        head = range(after, head.stop)
    return head


def _outside_templates(code: Tokens, head: range) -> list[int]:
    found = []
    skip_to = 0
    for token in code.top_level(head):
        if token >= skip_to:
            found.append(token)
            if code.words[token] == b"<" and b"operator" not in code.words[max(token - 2, 0) : token]:
                skip_to = (code.closing_angle(token) or token) + 1
    return found


def _inner_scope(words: list[bytes], scope: _Scope) -> _Scope | None:
    if b"namespace" in words:
        names = tuple(filter(is_identifier, words[words.index(b"namespace") + 1 :]))
        return _Scope((*scope.names, *names), is_internal=scope.is_internal or not names)
    if words[:1] == [b"extern"] and is_string(words[-1]):
        return scope
    if _RECORDS.intersection(words) and b"enum" not in words and b"=" not in words:
        before_bases = words[: words.index(b":")] if b":" in words else words
        name = [word for word in before_bases if is_identifier(word) and word != b"final"][-1:]
        return scope._replace(names=(*scope.names, *name), is_record=True)
    return None


def _function(
    code: Tokens, head: range, outer: list[int], is_defined: bool, scope: _Scope
) -> Function | None:
    words = code.words
    opening = _parameter_list(code, outer)
    if opening is None or words[outer[0]] in _NO_FUNCTION or (closing := code.partner(opening)) is None:
        return None
    name = range(_name_start(code, [token for token in outer if token < opening]), opening)
    parameters = code.split(range(opening + 1, closing))
    is_pointer = words[opening + 1] in (b"*", b"&")
    if is_pointer or not (is_identifier(words[name.start]) or words[name.start] == b"~"):
        return None
    if not is_defined:
        is_constructor = scope.is_record and words[opening - 1] == scope.names[-1]
        is_macro = name.start == head.start and not is_constructor
        is_variable = any(part and not _may_start_type(words[part.start]) for part in parameters)
        if is_macro or is_variable:
            return None
    before = range(head.start, name.start)
    tail_end = next((token for token in outer if token > closing and words[token] in (b":", b"=")), head.stop)
    own_name = [words[token] for token in outer if token in name and words[token] != b"::"]
    return Function(
        name=(*scope.names, *_without_scope_arguments(own_name)),
        span=code.span(name),
        head=before,
        parameters=parameters,
        tail=range(closing + 1, tail_end),
        is_defined=is_defined,
        is_internal=scope.is_internal or (b"static" in code.run(before) and not scope.is_record),
    )


def _parameter_list(code: Tokens, outer: list[int]) -> int | None:
    """The `(` that follows a function's name."""
    is_operator = False
    for token in outer:
        word, previous = code.words[token], code.words[token - 1]
        is_operator |= word == b"operator"
        if word == b"=" and not is_operator:
            return None
        if word == b"(" and token != outer[0] and previous != b"operator" and previous not in _BRACKETED:
            after = code.words[(code.partner(token) or token) + 1]
            # A macro among the specifiers, as in `void BOUNDS(256) kernel(...)`.
            if not (previous.isupper() and is_identifier(after) and after not in (b"const", b"noexcept")):
                return token
    return None


def _name_start(code: Tokens, before: list[int]) -> int:
    words = [code.words[token] for token in before]
    at = words.index(b"operator") if b"operator" in words else len(words) - 1
    at -= words[at] == b"<" and at > 0
    at -= at > 0 and words[at - 1] == b"~"
    while at >= 2 and words[at - 1] == b"::":
        at -= 3 if words[at - 2] == b"<" and at > 2 else 2
    return before[at]


def _without_scope_arguments(name: list[bytes]) -> list[bytes]:
    """`Pool<T>::take` is `Pool::take`. An operator's symbols stay, as one word with its keyword."""
    cut = name.index(b"operator") if b"operator" in name else len(name)
    words = b" ".join(word for word in name[:cut] if word != b"<").replace(b"~ ", b"~").split()
    operator = b"".join(name[cut:]).replace(b"(", b"()").replace(b"[", b"[]")
    return [*words, operator] if operator else words


def _may_start_type(word: bytes) -> bool:
    return word in (b"::", b"...", b"[") or (
        is_identifier(word) and word not in (b"true", b"false", b"nullptr")
    )
