"""Reads the template and the constraints of an asm statement."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from astport.text import Source, is_string
from astport.text.tokens import SPLICE

_RAW = re.compile(rb'R"([^(]*)\((.*)\)\1"', re.DOTALL)
_ESCAPE = re.compile(SPLICE + rb"|\\(.)")
_ESCAPED = {None: b"", b"n": b"\n", b"r": b"\n", b"t": b" "}
# For each macro that stands for string literals: those of each of its definitions.
Strings = Mapping[bytes, Sequence[Sequence[bytes]]]
# In a template, this stands on both sides of a macro's parameter that `#` makes a string.
PARAMETER_MARK = "\0"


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
    is_spelled_out: bool  # no directive, nor any macro of unknown value, stands in for a part of it

    @property
    def text(self) -> str:
        return self.template.replace(PARAMETER_MARK, "")


def read_statement(source: Source, tokens: range, strings: Strings) -> AsmStatement:
    inside = range(source.words.index(b"(", tokens.start) + 1, tokens[-1])
    pieces, *lists = _sections(source, inside)
    texts = [_texts(source, token, strings) for token in pieces if source.words[token] != b"#"]
    operands: list[AsmOperand] = []
    is_spelled_out = all(len(each) == 1 for each in texts) and not source.directives_in(inside)
    # nvcc does without the comma between two operands.
    listed = [token for section in lists[:2] for token in section if source.words[token] != b","]
    for literal, opening in zip(listed[::2], listed[1::2], strict=False):
        closing = source.closing_parenthesis(opening)
        # A register's width does not matter to the C++, so a macro may choose between "r" and "l".
        constraints = _texts(source, literal, strings)
        if len({each[:-1] for each in constraints}) == 1 and closing and closing > opening + 1:
            operands.append(AsmOperand(constraints[0], literal, range(opening + 1, closing)))
    template = "".join(each[0] if each else " " for each in texts)
    return AsmStatement(
        tokens, template, tuple(operands), is_spelled_out and 2 * len(operands) == len(listed)
    )


def _texts(source: Source, token: int, strings: Strings) -> list[str]:
    """Each text that a literal or a macro may stand for; none if that is unknown."""
    word = source.words[token]
    if is_string(word):
        return [_text_of(word)]
    macro = source.macro_at(token)
    if macro and word in (macro.parameters or ()):
        return [f"{PARAMETER_MARK}{word.decode('latin-1')}{PARAMETER_MARK}"] * (
            source.words[token - 1] == b"#"
        )
    return sorted({"".join(map(_text_of, literals)) for literals in strings.get(word, ())})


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
