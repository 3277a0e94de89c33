"""A lexer for C++ that needs no preprocessing, so it reads switched-off code and macro bodies too."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from astport.model import Edit, Span

BOM = b"\xef\xbb\xbf"
SPLICE = rb"\\[ \t]*(?:\r\n|\r|\n)"
COMMENT = rb"//(?:[^\\\r\n]++|" + SPLICE + rb"|\\)*+|/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?"
_TRIVIA = rb"\s*+(?:(?:" + COMMENT + rb"|" + SPLICE + rb"|" + BOM + rb"(?<=\A...))\s*+)*+"
# `<` and `>` always stand alone, as `>>` may close two templates and chevrons may be spaced.
# The first line is only a quick way for plain names.
_TOKEN = rb"""
    [A-Za-z_][\w$\x80-\xff]*+(?!["'\\])
  | [(),;{}\[\]]
  | (?:u8|[uUL])?R"(?P<delimiter>[^\s()\\]{0,16})\((?s:.*?)\)(?P=delimiter)"
  | (?:u8|[uUL])?(?:"(?:[^"\\\r\n]++|\\\r\n|\\(?s:.))*+"|'(?:[^'\\\r\n]++|\\.)*+')
  | [A-Za-z_$\x80-\xff][\w$\x80-\xff]*+(?:\\\r?\n[\w$\x80-\xff]++)*+
  | \.?\d(?:[eEpP][-+]|[\w.]|'\w)*+
  | ::|->|\#\#|\.\.\.|&&|\|\||\+\+|--|[-+*/%&|^!=<>]=
  | (?s:.)|\Z
"""
_LEXER = re.compile(
    b"(" + _TRIVIA + b")(" + re.sub(rb"\n *(\| )?", lambda m: b"|" * bool(m[1]), _TOKEN) + b")"
)
_STRIDE = _LEXER.groups + 1
_SPLICED_NAME = re.compile(rb"\\\r?\n\w")
_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}
_IDENTIFIER = re.compile(rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*")


def is_identifier(word: bytes) -> bool:
    return _IDENTIFIER.fullmatch(word) is not None


def identifiers(words: Iterable[bytes]) -> Iterator[bytes]:
    return filter(_IDENTIFIER.fullmatch, words)


def is_string(word: bytes) -> bool:
    return len(word) > 1 and word.endswith(b'"')


class Tokens:
    """Tokens are known by their index. A run of tokens is a `range` of indexes.

    The last word is an empty one at the end of the text, so `words[i + 1]` and `words[i - 1]`
    are safe to read for any real token.
    """

    def __init__(self, text: bytes) -> None:
        self.text = text
        # One split keeps the whole loop inside the regex engine.
        parts = _LEXER.split(text)
        del parts[::_STRIDE], parts[2 :: _STRIDE - 1]
        count = parts[1::2].index(b"") + 1
        self.gaps: list[bytes] = parts[: 2 * count : 2]  # the space and comments before each token
        self.words: list[bytes] = parts[1 : 2 * count : 2]
        offsets = list(accumulate(map(len, parts)))
        self.starts, self.ends = offsets[: 2 * count : 2], offsets[1 : 2 * count : 2]
        for found in _SPLICED_NAME.finditer(text):
            token = self.token_at(found.start()) - 1
            joined = re.sub(SPLICE, b"", self.words[token])
            if is_identifier(joined):
                self.words[token] = joined

    @cached_property
    def index(self) -> dict[bytes, list[int]]:
        found: defaultdict[bytes, list[int]] = defaultdict(list)
        for position, word in enumerate(self.words):
            found[word].append(position)
        return dict(found)

    def find(self, *words: bytes) -> Sequence[int]:
        """Every token that is spelled as one of the words, in order."""
        if len(words) == 1:
            return self.index.get(words[0], ())
        return sorted(position for word in words for position in self.index.get(word, ()))

    def among(self, words: frozenset[bytes]) -> frozenset[bytes]:
        """Those of many words that the text has. `index.keys() & words` would go through them all."""
        return words.intersection(self.index)

    def token_at(self, offset: int) -> int:
        """The first token that starts at or after an offset."""
        return min(bisect_left(self.starts, offset), len(self.starts) - 1)

    def within(self, span: Span) -> range:
        """The tokens that start inside a span."""
        return range(self.token_at(span.start), self.token_at(span.end))

    def end(self, token: int) -> int:
        return self.ends[token]

    def span(self, tokens: int | range) -> Span:
        if isinstance(tokens, int):
            return Span(self.starts[tokens], self.end(tokens))
        start = self.starts[tokens.start]
        return Span(start, self.end(tokens[-1]) if tokens else start)

    def spelling(self, tokens: range) -> bytes:
        start, end = self.span(tokens)
        return self.text[start:end]

    def words_in(self, span: Span) -> list[bytes]:
        return self.run(self.within(span))

    def run(self, tokens: range) -> list[bytes]:
        return self.words[tokens.start : tokens.stop]

    def removal(self, tokens: int | range) -> Edit:
        """Deletes tokens with the blanks that follow them."""
        start, end = self.span(tokens)
        gap = self.gaps[tokens + 1 if isinstance(tokens, int) else tokens.stop]
        return Edit(start, end + len(gap) - len(gap.lstrip(b" \t")), b"")

    def partner(self, bracket: int) -> int | None:
        """The bracket that pairs with this one, whether it opens or closes."""
        word = self.words[bracket]
        return (self._braces if word in (b"{", b"}") else self._parentheses).get(bracket)

    def closing_parenthesis(self, token: int) -> int | None:
        """The `)` for this token, if it is a `(` that is closed."""
        return self.partner(token) if self.words[token] == b"(" else None

    def across(self, token: int, *brackets: bytes) -> int:
        """The partner of a token that is one of these brackets. Otherwise the token itself."""
        partner = self.partner(token) if self.words[token] in brackets else None
        return token if partner is None else partner

    @cached_property
    def _braces(self) -> dict[int, int]:
        return self._pair(b"{")

    @cached_property
    def _parentheses(self) -> dict[int, int]:
        return self._pair(b"(") | self._pair(b"[")

    def _pair(self, opener: bytes) -> dict[int, int]:
        pairs: dict[int, int] = {}
        pending: list[int] = []
        for token in self.find(opener, _CLOSERS[opener]):
            if self.words[token] == opener:
                pending.append(token)
            elif pending:
                pairs[token] = pending.pop()
                pairs[pairs[token]] = token
        return pairs

    def top_level(self, tokens: range) -> list[int]:
        """The tokens of a run that are outside its brackets, with each opening bracket."""
        found = []
        token = tokens.start
        while token < tokens.stop:
            found.append(token)
            if self.words[token] in _CLOSERS:
                token = self.partner(token) or token
            token += 1
        return found

    def closing_angle(self, opening: int) -> int | None:
        """The `>` that closes this `<`, if it reads as a list of template arguments."""
        depth = 0
        token = opening
        while (word := self.words[token]) not in (b"", b";", b")", b"]", b"}", b"?", b"#"):
            if word in _CLOSERS:
                token = self.partner(token) or token
            depth += (word == b"<") - (word == b">")
            if depth == 0:
                return token
            token += 1
        return None

    def split(self, tokens: range, *, templates: bool = True) -> list[range]:
        """Splits a run at its own commas. Without `templates` it splits as the preprocessor would."""
        if not tokens:
            return []
        parts = []
        start = skip_to = tokens.start
        for token in self.top_level(tokens):
            if token < skip_to:
                continue
            if self.words[token] == b",":
                parts.append(range(start, token))
                start = token + 1
            elif templates and self.words[token] == b"<" and is_identifier(self.words[token - 1]):
                skip_to = self._template_end(token, tokens.stop)
        return [*parts, range(start, tokens.stop)]

    def _template_end(self, opening: int, limit: int) -> int:
        """`a < b, c > d` compares, but in `a<b, c>::d` and `a<b, c>(d)` the comma is a template's."""
        closing = self.closing_angle(opening)
        if closing is None or closing >= limit or self.words[opening + 1] == b"<":
            return opening
        is_template = closing + 1 == limit or self.words[closing + 1] in (b"::", b"(", b"{", b",", b"*", b"&")
        return closing if is_template else opening

    def template_arguments(self, name: int) -> list[range]:
        """The arguments in the angle brackets after a name, if it has any."""
        closing = self.closing_angle(name + 1) if self.words[name + 1] == b"<" else None
        return self.split(range(name + 2, closing)) if closing else []
