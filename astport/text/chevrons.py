"""Finds kernel launches in tokens, also where the chevrons are spaced or the code is switched off."""

from __future__ import annotations

from typing import NamedTuple

from astport.model import Edit, Span, replace
from astport.text.source import Source
from astport.text.tokens import is_identifier

_STATEMENT_WORDS = frozenset(b"if else for while do return switch case default constexpr".split())


class Chevrons(NamedTuple):
    callee: range  # empty if it cannot be told
    opening: int  # the first `<`
    closing: int  # the first `>` of the three
    call: range | None  # from `(` to just past `)`; None if a macro's user supplies them

    @property
    def configuration(self) -> range:
        return range(self.opening + 3, self.closing)


def find_chevrons(source: Source) -> list[Chevrons]:
    found = []
    words = source.words
    for opening in source.find(b"<"):
        is_triple = words[opening + 1] == b"<" and words[opening + 2] == b"<"
        if not is_triple or words[opening - 1] in (b"operator", b"<"):
            continue
        macro = source.macro_at(opening)
        limits = macro.body if macro else range(len(words) - 1)
        closing = _closing(source, opening + 3, limits.stop)
        if closing is None:
            continue
        end = source.closing_parenthesis(closing + 3) if closing + 3 in limits else None
        call = range(closing + 3, end + 1) if end is not None and end in limits else None
        callee = range(postfix_start(source, opening, limits.start), opening)
        found.append(Chevrons(callee, opening, closing, call))
    return found


def joined_chevrons(source: Source, launch: Chevrons) -> list[Edit]:
    """Closes up `<< <` and `>> >`, which only nvcc accepts. Line breaks and comments move behind."""
    edits = []
    for first in (launch.opening, launch.closing):
        between = source.gaps[first + 1] + source.gaps[first + 2]
        if between:
            span = Span(source.starts[first], source.end(first + 2))
            edits.append(replace(span, source.words[first] * 3 + between.lstrip(b" \t")))
    return edits


def _closing(source: Source, token: int, limit: int) -> int | None:
    words = source.words
    while token + 2 < limit and words[token] not in (b";", b")", b"}"):
        if words[token] == words[token + 1] == words[token + 2] == b">" and words[token + 3] != b">":
            # `A<B<C<int>>>::value` closes templates, not the launch.
            if words[token + 3] != b"::":
                return token
        elif words[token] in (b"(", b"[", b"{"):
            token = source.partner(token) or token
        token += 1
    return None


def postfix_start(source: Source, end: int, limit: int) -> int:
    """Reads a postfix expression backwards: `ns::k<A, B>`, `table[i].kernel`, `(*pointer)`, `pick(n)`."""
    words = source.words
    start = end
    while start > limit and source.directive_at(start - 1) == source.directive_at(end):
        last = start - 1
        needs_operand = start == end or words[start] in (b"::", b".", b"->", b"<", b"(", b"[", b"##")
        if words[last] in (b"::", b".", b"->", b"##", b"template") and not needs_operand:
            start = last
        elif not needs_operand:
            break
        elif words[last] in (b")", b"]"):
            opening = source.partner(last)
            if opening is None or words[opening - 1] in _STATEMENT_WORDS - {b"else", b"do", b"return"}:
                break
            if words[start] == b"::" and words[opening - 1] != b"decltype":
                break
            start = opening
        elif words[last] == b">":
            if (opening := _opening_angle(source, last, limit)) is None:
                break
            start = opening
        elif is_identifier(words[last]) and words[last] not in _STATEMENT_WORDS:
            start = last
        else:
            break
    return start


def _opening_angle(source: Source, token: int, limit: int) -> int | None:
    depth = 0
    while token >= limit and (word := source.words[token]) not in (b";", b"{", b"("):
        if word in (b")", b"]", b"}"):
            token = source.partner(token) or token
        depth += (word == b">") - (word == b"<")
        if depth == 0:
            return token
        token -= 1
    return None
