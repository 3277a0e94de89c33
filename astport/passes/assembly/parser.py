"""Parses the template of an asm statement into instructions."""

from __future__ import annotations

import operator
import re
import struct
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field


class Untranslatable(Exception):
    """PTX that has no C++ form. `symbol` is the instruction or register at fault, where one is."""

    def __init__(self, message: str, symbol: str = "") -> None:
        super().__init__(message)
        self.symbol = symbol


@dataclass(frozen=True)
class Argument:
    """%0: an operand of the asm statement."""

    index: int


@dataclass(frozen=True)
class Register:
    """One that the template declares. Its name is unique in the template, whatever the scopes."""

    name: str
    type: str


@dataclass(frozen=True)
class Symbol:
    """Any other name: a special register, a label, a variable, or `_` for a result that is dropped."""

    name: str


@dataclass(frozen=True)
class Number:
    value: int | float
    hexadecimal: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Negated:
    predicate: Operand


@dataclass(frozen=True)
class Vector:
    """{a, b}"""

    items: tuple[Operand, ...]


@dataclass(frozen=True)
class Results:
    """d|p"""

    items: tuple[Operand, ...]


@dataclass(frozen=True)
class Address:
    """[a + b]"""

    items: tuple[Operand, ...]


Operand = Argument | Register | Symbol | Number | Negated | Vector | Results | Address


@dataclass(frozen=True)
class Instruction:
    opcode: str
    operands: tuple[Operand, ...]
    guard: Operand | None = None


@dataclass(frozen=True)
class Label:
    name: str


@dataclass(frozen=True)
class Program:
    statements: tuple[Instruction | Label, ...]
    registers: tuple[Register, ...]  # those that are used


COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_NAME = re.compile(r"(?:%{0,2}[A-Za-z_$]|\.[a-z])(?:[\w$]|%=|\.|::)*", re.ASCII)
_NUMBER = re.compile(r"0[xXfFdDbB]\w+|\.?\d(?:[eE][-+]|[\w.])*", re.ASCII)
_ARGUMENT = re.compile(r"%\d{1,3}", re.ASCII)
_TOKEN = re.compile("|".join((_ARGUMENT.pattern, _NAME.pattern, _NUMBER.pattern, r"<<|>>|\S")), re.ASCII)
_WORD = 1 << 64
_DEEPEST = 50
# From the loosest to the tightest, as in C.
_OPERATORS: tuple[dict[str, Callable[[int, int], int]], ...] = (
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"<<": lambda a, b: a << b % 64, ">>": lambda a, b: a >> b % 64},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul},
)


def parse(template: str) -> Program:
    return _Parser(_TOKEN.findall(COMMENT.sub(" ", template))).program()


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens[::-1]
        self.scopes: list[dict[str, Register]] = [{}]
        self.spellings: Counter[str] = Counter()
        self.used: dict[Register, None] = {}
        self.depth = 0

    def program(self) -> Program:
        statements: list[Instruction | Label] = []
        while self.tokens:
            if self.skip("{"):
                self.scopes.append({})
            elif len(self.scopes) > 1 and self.skip("}"):
                self.scopes.pop()
            elif self.peek().startswith(".reg"):
                self.declaration()
            elif not self.skip(";"):
                statements.append(self.statement())
        if len(self.scopes) > 1:
            raise Untranslatable("a `{` is closed by another asm statement")
        return Program(tuple(statements), tuple(self.used))

    def peek(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def skip(self, token: str) -> bool:
        return self.peek() == token and bool(self.tokens.pop())

    def unexpected(self) -> Untranslatable:
        return Untranslatable(f"astport cannot read this PTX at `{self.peek() or 'its end'}`")

    def expect(self, token: str) -> None:
        if not self.skip(token):
            raise self.unexpected()

    def name(self) -> str:
        if not _NAME.fullmatch(self.peek()):
            raise self.unexpected()
        return self.tokens.pop().replace("%%", "%").replace("%=", "")

    def declaration(self) -> None:
        attributes = ""
        while self.peek().startswith("."):
            attributes += self.name()
        if not (scalar := re.fullmatch(r"\.reg\.(pred|[bsuf](?:8|16|32|64)|f16x2)", attributes)):
            raise Untranslatable(f"a register declared `{attributes}` has no C++ form", ".reg")
        while True:
            names = [self.name()]
            if self.skip("<"):
                names = [f"{names[0]}{index}" for index in range(min(self.integer(), 4096))]
                self.expect(">")
            self.scopes[-1] |= {name: Register(self.unique(name), scalar[1]) for name in names}
            if not self.skip(","):
                return self.expect(";")

    def unique(self, name: str) -> str:
        """Only a repeated name starts with a digit, so no two collide."""
        stem = re.sub(r"[\W_]+", "_", name).strip("_").lstrip("0123456789") or "r"
        self.spellings[stem] += 1
        return stem if self.spellings[stem] == 1 else f"{self.spellings[stem]}_{stem}"

    def statement(self) -> Instruction | Label:
        guard = self.scalar() if self.skip("@") else None
        opcode = self.name()
        if guard is None and self.skip(":"):
            return Label(opcode)
        # Macros often leave a space between an instruction and its modifiers.
        while self.peek().startswith(".") and _NAME.fullmatch(self.peek()):
            opcode += self.name()
        operands = () if self.peek() in (";", "") else self.several(self.operand, ",")
        if self.tokens:
            self.expect(";")
        return Instruction(opcode, operands, guard)

    def several(self, read: Callable[[], Operand], separator: str) -> tuple[Operand, ...]:
        items = [read()]
        while self.skip(separator):
            items.append(read())
        return tuple(items)

    def operand(self) -> Operand:
        if self.skip("{"):
            vector = Vector(self.several(self.scalar, ","))
            self.expect("}")
            return vector
        if self.skip("["):
            terms = self.several(self.scalar, "+")
            address = Address((*terms, self.scalar()) if self.peek() == "-" else terms)
            self.expect("]")
            return address
        items = self.several(self.scalar, "|")
        return items[0] if len(items) == 1 else Results(items)

    def scalar(self) -> Operand:
        return Negated(self.plain_scalar()) if self.skip("!") else self.plain_scalar()

    def plain_scalar(self) -> Operand:
        if _ARGUMENT.fullmatch(self.peek()):
            return Argument(int(self.tokens.pop()[1:]))
        if not _NAME.fullmatch(self.peek()):
            return self.constant()
        name = self.name()
        for scope in reversed(self.scopes):
            if register := scope.get(name):
                self.used[register] = None
                return register
        return Symbol(name)

    def constant(self) -> Number:
        digits = self.tokens[-2] if self.peek() == "-" and len(self.tokens) > 1 else self.peek()
        if (real := _floating(digits)) is not None:
            is_negative = self.skip("-")
            self.tokens.pop()
            return Number(-real if is_negative else real)
        hexadecimal = self.peek() == "(" or self.peek().lower().startswith("0x")
        return Number(self.integer(), hexadecimal)

    def integer(self, level: int = 0) -> int:
        """A constant expression. Its value is a signed 64-bit integer."""
        if level == len(_OPERATORS):
            return self.factor()
        value = self.integer(level + 1)
        # In [4 + %1], the sum is the address's.
        while self.peek() in _OPERATORS[level] and not _ARGUMENT.fullmatch("".join(self.tokens[-2:-1])):
            value = _wrapped(_OPERATORS[level][self.tokens.pop()](value, self.integer(level + 1)))
        return value

    def factor(self) -> int:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise self.unexpected()
        if self.skip("-"):
            value = -self.factor()
        elif self.skip("~"):
            value = ~self.factor()
        elif self.skip("("):
            value = self.integer()
            self.expect(")")
        else:
            value = self.digits()
        self.depth -= 1
        return _wrapped(value)

    def digits(self) -> int:
        text = self.peek().lower().removesuffix("u")
        if not re.fullmatch(r"0x[0-9a-f]+|0b[01]+|0[0-7]*|[1-9][0-9]{0,19}", text):
            raise self.unexpected()
        self.tokens.pop()
        return int(text, 8 if text.isdigit() and text[0] == "0" else 0)


def _wrapped(value: int) -> int:
    return (value + _WORD // 2) % _WORD - _WORD // 2


def _floating(token: str) -> float | None:
    if re.fullmatch(r"0[fF][0-9a-fA-F]{8}|0[dD][0-9a-fA-F]{16}", token):
        return float(struct.unpack(f">{token[1].lower()}", bytes.fromhex(token[2:]))[0])
    if re.fullmatch(r"(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d+)?", token, re.ASCII):
        return float(token)
    return None
