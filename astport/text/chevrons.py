"""Pairs the triple chevrons of kernel launches, also where they are spaced."""

from __future__ import annotations

from astport.model import Edit, Span, replace
from astport.text.tokens import Tokens


def pair_chevrons(tokens: Tokens) -> dict[int, int]:
    """For the first token of each `<<<`, the first token of its `>>>`; and the other way round."""
    pairs, words = {}, tokens.words
    for opening in tokens.find(b"<"):
        is_triple = words[opening + 1] == b"<" and words[opening + 2] == b"<"
        if (
            is_triple
            and words[opening - 1] not in (b"operator", b"<")
            and (closing := _closing(tokens, opening))
        ):
            pairs[opening], pairs[closing] = closing, opening
    return pairs


def _closing(tokens: Tokens, opening: int) -> int | None:
    words, token = tokens.words, opening + 3
    while words[token] not in (b";", b")", b"}", b"") and words[token : token + 2] != [b"#", b"define"]:
        # `A<B<C<int>>>::value` closes templates, not the launch.
        if words[token : token + 3] == [b">"] * 3 and words[token + 3] not in (b">", b"::"):
            return token
        token = tokens.across(token, b"(", b"[", b"{") + 1
    return None


def joined(tokens: Tokens, *chevrons: int) -> list[Edit]:
    """The edits that close up `<< <` and `>> >`. Line breaks and comments move behind."""
    edits = []
    for first in chevrons:
        if between := tokens.gaps[first + 1] + tokens.gaps[first + 2]:
            span = Span(tokens.starts[first], tokens.end(first + 2))
            edits.append(replace(span, tokens.words[first] * 3 + between.lstrip(b" \t")))
    return edits
