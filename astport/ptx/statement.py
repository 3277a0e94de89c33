"""Reads asm statements from tokens, so also in macro bodies and switched-off code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from astport.syntax import Source, is_string
from astport.syntax.tokens import SPLICE

_QUALIFIERS = (b"volatile", b"__volatile__", b"__volatile", b"inline", b"__inline__")
_RAW = re.compile(rb'R"([^(]*)\((.*)\)\1"', re.DOTALL)
_ESCAPE = re.compile(SPLICE + rb"|\\(.)")
_ESCAPED = {None: b"", b"n": b"\n", b"r": b"\n", b"t": b" "}


class AsmOperand(NamedTuple):
    constraint: str  # as written, such as "=r"
    literal: int  # the constraint's token
    expression: range  # without its brackets

    @property
    def is_output(self) -> bool:
        return self.constraint.startswith(("=", "+"))

    @property
    def letter(self) -> str:
        return self.constraint.lstrip("=+&")


class AsmStatement(NamedTuple):
    tokens: range  # from the keyword to the closing bracket
    template: str  # what its string literals hold
    operands: tuple[AsmOperand, ...]
    is_spelled_out: bool  # no macro or directive stands in for a part of the template or for an operand


def find_statements(source: Source) -> Iterator[AsmStatement]:
    for keyword in source.find(b"asm", b"__asm__", b"__asm"):
        opening = keyword + 1
        while source.words[opening] in _QUALIFIERS:
            opening += 1
        if source.words[opening] == b"(" and (closing := source.partner(opening)):
            yield _read(source, range(keyword, closing + 1), range(opening + 1, closing))


def _read(source: Source, tokens: range, inside: range) -> AsmStatement:
    pieces, *lists = _sections(source, inside)
    words = [source.words[token] for token in pieces]
    operands: list[AsmOperand] = []
    is_spelled_out = all(map(is_string, words)) and not source.directives_in(inside)
    # nvcc does without the comma between two operands.
    listed = [token for section in lists[:2] for token in section if source.words[token] != b","]
    for literal, opening in zip(listed[::2], listed[1::2], strict=False):
        closing = source.partner(opening) if source.words[opening] == b"(" else None
        if is_string(source.words[literal]) and closing and closing > opening + 1:
            operands.append(AsmOperand(_text_of(source.words[literal]), literal, range(opening + 1, closing)))
    template = "".join(_text_of(word) if is_string(word) else " " for word in words)
    return AsmStatement(
        tokens, template, tuple(operands), is_spelled_out and 2 * len(operands) == len(listed)
    )


def _sections(source: Source, inside: range) -> list[list[int]]:
    """The template, the outputs, the inputs and the clobbers, each as its tokens outside brackets."""
    sections: list[list[int]] = [[]]
    for token in source.top_level(inside):
        if source.words[token] in (b":", b"::"):
            sections += [[] for _ in source.words[token]]
        else:
            sections[-1].append(token)
    return sections


def _text_of(literal: bytes) -> str:
    if raw := _RAW.fullmatch(literal):
        return raw[2].decode("latin-1")
    return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), literal[1:-1]).decode("latin-1")
