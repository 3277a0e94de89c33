"""Tells from tokens whether a file uses halves, and may compare them with an operator that HIP gets wrong."""

from __future__ import annotations

from collections.abc import Iterator

from astport.text import Source, is_identifier

_ORDERINGS = (b"<=", b">=")
_HALF = (b"half", b"__half", b"nv_half", b"__nv_half")
_BFLOAT16 = (b"nv_bfloat16", b"__nv_bfloat16")
HALF_TYPES = frozenset(name + pair for name in (*_HALF, *_BFLOAT16) for pair in (b"", b"2"))
_WRONG_OPERATORS = {
    _HALF: _ORDERINGS,
    tuple(name + b"2" for name in _HALF): (*_ORDERINGS, b"!="),
    tuple(name + b"2" for name in _BFLOAT16): (*_ORDERINGS, b"!=", b"<", b">"),
}
_DECORATIONS = (b"*", b"&", b"const", b"volatile", b"__restrict__")


def compares_halves(source: Source) -> bool:
    """Whether such an operator stands next to a variable of a half type, or of a template's own type."""
    for types, operators in _WRONG_OPERATORS.items():
        if not any(_is_a_type(source, token) for token in source.find(*types)):
            continue
        aliases = {source.words[token + 1] for token in source.find(b"typename", b"class", b"using")}
        aliases.update(
            source.words[token + 1] for token in source.find(*types) if source.words[token - 1] == b"typedef"
        )
        variables = {
            name for token in source.find(*types, *aliases) for name in _declared_after(source, token)
        }.difference(types, aliases)
        if any(not variables.isdisjoint(_operands(source, token)) for token in source.find(*operators)):
            return True
    return False


def names_a_half(source: Source) -> bool:
    return any(_is_a_type(source, token) for token in source.find(*_HALF, *_BFLOAT16))


def _is_a_type(source: Source, token: int) -> bool:
    """`half` is also a usual name for a variable."""
    before, after = source.words[token - 1], source.words[token + 1]
    if source.words[token] not in (b"half", b"half2"):
        return True
    is_argument = before == b"<" and after in (b">", b",")
    return is_argument or is_identifier(after) or (after in (b"*", b"&") and before in (b"const", b"(", b","))


def _declared_after(source: Source, type_name: int) -> Iterator[bytes]:
    """Each name of `half *a, b = c;`. In a list of parameters, a few types' names come along."""
    token, expects_a_name = type_name + 1, True
    while (word := source.words[token]) not in (b";", b")", b"}", b">", b""):
        if expects_a_name and word not in _DECORATIONS:
            if not is_identifier(word):
                return
            yield word
            expects_a_name = False
        elif word == b"{" and source.words[token - 1] == b")":
            return
        expects_a_name |= word == b","
        token = source.across(token, b"(", b"[", b"{") + 1


def _operands(source: Source, operator: int) -> tuple[bytes, bytes]:
    """The names on the two sides of an operator, less subscripts and `*`."""
    left, right = operator - 1, operator + 1
    while source.words[left] == b"]":
        left = (source.partner(left) or left) - 1
    return source.words[left], source.words[right + (source.words[right] == b"*")]
