"""Tells from tokens where a declaration starts, and whether code is compiled for more than one type."""

from __future__ import annotations

from astport.semantics.view import View
from astport.text import Source
from astport.text.tokens import is_string


def head_start(source: Source, token: int) -> int:
    """The first token of the declaration or statement that leads up to this one."""
    macro = source.macro_at(token)
    first = macro.body.start if macro else 0
    while token > first and (macro or not source.directive_at(token - 1)):
        before = source.words[token - 1]
        # In a constructor's list of initialisers, braces end nothing.
        if before == b")" or (before == b"}" and source.words[token] in (b",", b"{")):
            token = source.partner(token - 1) or token - 1
        elif before in (b";", b"{", b"}"):
            break
        else:
            token -= 1
    return token


def after_template_heads(source: Source, name: int) -> int:
    """Where a specifier can go in the declaration of a name."""
    token = head_start(source, name)
    heads = [each for each in range(token, name) if source.words[each] == b"template"]
    # An earlier line may hold a macro that needs no semicolon.
    line = source.token_at(source.line_span(source.starts[name]).start)
    token = heads[0] if heads else max(token, line)
    while token < name:
        word, following = source.words[token : token + 2]
        if word == b"template":
            token = (source.closing_angle(token + 1) or token if following == b"<" else token) + 1
        elif (word, following) == (b"[", b"["):
            token = (source.partner(token) or token) + 1
        elif following == b":" or (word == b"extern" and is_string(following)):
            token += 2
        else:
            break
    return token


def is_generic(view: View, token: int) -> bool:
    """Whether a token is in a template, a generic lambda or a macro's body."""
    source = view.source
    if source.macro_at(token):
        return True
    markers = {b"template", *view.macros.holding(b"template")}
    while scope := source.scope_at(token):
        token = scope.start
        head = source.words[head_start(source, token) : token]
        if not markers.isdisjoint(head) or (b"(" in head and b"auto" in head[head.index(b"(") :]):
            return True
    return False
