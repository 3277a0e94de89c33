"""Preprocessor directives, read from tokens: includes, macros and conditional branches."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from astport.model import Span
from astport.text.tokens import BOM, COMMENT, SPLICE, Tokens

# A gap's text up to its first line break that is neither spliced nor inside a comment.
_REST_OF_LINE = re.compile(rb"(?:[^\\/\r\n]++|" + COMMENT + rb"|" + SPLICE + rb")*+(\r\n|\r|\n)")
_HEADER_NAME = re.compile(rb'<[^>\r\n]+>|"[^"\r\n]+"')
_OPENERS = (b"if", b"ifdef", b"ifndef")
_ALTERNATIVES = (b"elif", b"elifdef", b"elifndef", b"else")


class Directive(NamedTuple):
    keyword: bytes
    tokens: range  # from the `#` on
    span: Span  # its whole lines, with the last line break

    @property
    def operands(self) -> range:
        return self.tokens[2:]


class Include(NamedTuple):
    directive: Directive
    name: bytes
    angled: bool
    span: Span  # of the name, with its quotes or brackets


class Macro(NamedTuple):
    directive: Directive
    name: bytes
    parameters: tuple[bytes, ...] | None  # None if it takes no brackets; `...` reads as __VA_ARGS__
    body: range


@dataclass(eq=False)
class Branch:
    directive: Directive
    body: Span
    parent: Branch | None
    group: list[Branch] = field(repr=False)  # the branches of the same #if, this one among them


def line_break(gap: bytes) -> int | None:
    """Where the line that runs into this gap has ended, if it ends there."""
    found = _REST_OF_LINE.match(gap)
    return found.end() if found else None


def read_directives(tokens: Tokens) -> list[Directive]:
    directives = []
    gaps, last = tokens.gaps, len(tokens.words) - 1
    for first in tokens.find(b"#"):
        if first and line_break(gaps[first]) is None:
            continue
        stop = first + 1
        while (ends := line_break(gaps[stop]) if len(gaps[stop]) else None) is None and stop < last:
            stop += 1
        end = len(tokens.text) if ends is None else tokens.end(stop - 1) + ends
        indent = len(gaps[first]) - len(gaps[first].rstrip(b" \t"))
        keyword = tokens.words[first + 1] if stop > first + 1 else b""
        directives.append(Directive(keyword, range(first, stop), Span(tokens.starts[first] - indent, end)))
    return directives


def read_include(tokens: Tokens, directive: Directive) -> Include | None:
    if directive.keyword not in (b"include", b"include_next") or not directive.operands:
        return None
    name = _HEADER_NAME.match(tokens.text, tokens.starts[directive.operands[0]])
    return name and Include(directive, name[0][1:-1], name[0].startswith(b"<"), Span(*name.span()))


def read_macro(tokens: Tokens, directive: Directive) -> Macro | None:
    if directive.keyword != b"define" or not directive.operands:
        return None
    name, body = directive.operands[0], directive.operands[1:]
    words = tokens.run(body)
    if words[:1] != [b"("] or tokens.gaps[name + 1] or b")" not in words:
        return Macro(directive, tokens.words[name], None, body)
    listed = words[1 : words.index(b")")]
    parameters = tuple(b"__VA_ARGS__" if word == b"..." else word for word in listed if word != b",")
    return Macro(directive, tokens.words[name], parameters, body[len(listed) + 2 :])


def read_branches(directives: list[Directive], size: int) -> list[Branch]:
    """Every branch, each before those inside it."""
    branches: list[Branch] = []
    current: Branch | None = None
    for directive in directives:
        if directive.keyword in _OPENERS:
            parent, group = current, []
        elif current and (directive.keyword in _ALTERNATIVES or directive.keyword == b"endif"):
            current.body = Span(current.body.start, directive.span.start)
            parent, group = current.parent, current.group
        else:
            continue
        if directive.keyword == b"endif":
            current = parent
        else:
            current = Branch(directive, Span(directive.span.end, size), parent, group)
            group.append(current)
            branches.append(current)
    return branches


def text_start(text: bytes) -> int:
    return len(BOM) if text.startswith(BOM) else 0
