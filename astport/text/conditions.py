"""Evaluates #if conditions when only some macros are known. An unknown result is None."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping

from astport.text.directives import Directive
from astport.text.tokens import Tokens, is_identifier

# The macros that are known, each with its value, or with None if it is known to be undefined.
Known = Mapping[bytes, int | None]

_INTEGER = re.compile(rb"(0[xX][0-9a-fA-F]+|0[bB][01]+|0[0-7]*|[1-9]\d*)[uUlL]*")
_UNARY: dict[bytes, Callable[[int], int]] = {
    b"!": operator.not_,
    b"-": operator.neg,
    b"+": operator.pos,
    b"~": operator.invert,
}
_BINARY: dict[bytes, tuple[int, Callable[[int, int], int]]] = {
    b"||": (1, lambda a, b: bool(a or b)),
    b"&&": (2, lambda a, b: bool(a and b)),
    b"|": (3, operator.or_),
    b"^": (4, operator.xor),
    b"&": (5, operator.and_),
    b"==": (6, operator.eq),
    b"!=": (6, operator.ne),
    b"<": (7, operator.lt),
    b">": (7, operator.gt),
    b"<=": (7, operator.le),
    b">=": (7, operator.ge),
    b"+": (8, operator.add),
    b"-": (8, operator.sub),
    b"*": (9, operator.mul),
    b"/": (9, operator.floordiv),
    b"%": (9, operator.mod),
}


def integer_value(word: bytes) -> int | None:
    found = _INTEGER.fullmatch(word.replace(b"'", b""))
    if not found:
        return None
    return int(found[1], 8 if found[1].isdigit() and found[1].startswith(b"0") else 0)


def holds(tokens: Tokens, directive: Directive, known: Known) -> bool | None:
    """Whether the condition of an #if, #elif or #else is true."""
    words = tokens.run(directive.operands)
    if directive.keyword == b"else":
        return True
    if directive.keyword.endswith(b"def"):
        words = [b"!"] * directive.keyword.endswith(b"ndef") + [b"defined", *words[:1]]
    value = value_of(words, known)
    return None if value is None else bool(value)


def value_of(words: list[bytes], known: Known) -> int | None:
    pending = words[::-1]
    try:
        value = _expression(pending, known, 0)
    except (IndexError, ValueError, ZeroDivisionError, RecursionError):
        return None  # malformed, or beyond this small grammar
    return None if pending else value


def _expression(pending: list[bytes], known: Known, floor: int) -> int | None:
    left = _operand(pending, known)
    while pending and pending[-1] in _BINARY and _BINARY[pending[-1]][0] > floor:
        word = pending.pop()
        precedence, compute = _BINARY[word]
        right = _expression(pending, known, precedence)
        if left is not None and right is not None:
            left = compute(left, right)
        elif word == b"&&" and 0 in (left, right):
            left = 0
        else:
            left = 1 if word == b"||" and (left or right) else None
    return left


def _operand(pending: list[bytes], known: Known) -> int | None:
    word = pending.pop()
    if word in _UNARY:
        value = _operand(pending, known)
        return None if value is None else _UNARY[word](value)
    if word == b"(":
        value = _expression(pending, known, 0)
        if pending.pop() != b")":
            raise ValueError("unbalanced")
        return value
    if word == b"defined":
        name = pending.pop()
        if name == b"(":
            name = pending.pop()
            pending.pop()
        return known[name] is not None if name in known else None
    if not is_identifier(word):
        if (value := integer_value(word)) is None:
            raise ValueError("no integer")
        return value
    if pending[-1:] == [b"("]:
        depth = 0
        while depth := depth + {b"(": 1, b")": -1}.get(pending.pop(), 0):
            pass
        return None
    return (known[word] or 0) if word in known else None
