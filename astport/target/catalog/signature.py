"""A function's type as the catalog writes it: `[qualifiers] result(type, type = default)`."""

from __future__ import annotations

import re
from dataclasses import dataclass

OVERLOAD_SEPARATOR = "; "
_ARITHMETIC = re.compile(
    r"((unsigned|signed|bool|char|short|int|long|float|double|size_t|ptrdiff_t|\w*int\d+_t) ?)+"
)


@dataclass(frozen=True, slots=True)
class Signature:
    """One overload."""

    result: str
    parameters: tuple[str, ...]
    defaults: tuple[str, ...] = ()
    """The default arguments of the last parameters."""
    qualifiers: str = ""
    """What stands before the result: a template head, `__device__`."""

    @classmethod
    def parse(cls, text: str) -> Signature:
        qualifiers = ""
        if text.startswith("["):
            qualifiers, _, text = text[1:].partition("] ")
        result, _, rest = text.partition("(")
        parameters = [parameter.partition(" = ") for parameter in _split_parameters(rest[:-1])]
        return cls(
            result=result,
            parameters=tuple(type_ for type_, _, _ in parameters),
            defaults=tuple(default for _, _, default in parameters if default),
            qualifiers=qualifiers,
        )

    @property
    def required(self) -> int:
        """How many arguments a call must pass."""
        return len(self.parameters) - len(self.defaults)

    def accepts(self, count: int) -> bool:
        """Whether a call can pass `count` arguments."""
        if self.parameters[-1:] == ("...",):
            return count >= len(self.parameters) - 1
        return self.required <= count <= len(self.parameters)

    def declare(self, name: str) -> str:
        """The C++ declaration of a function `name` of this type, without its semicolon."""
        return f"{self.qualifiers} {self.result} {name}({self._parameter_list()})".lstrip()

    def __str__(self) -> str:
        qualifiers = f"[{self.qualifiers}] " if self.qualifiers else ""
        return f"{qualifiers}{self.result}({self._parameter_list()})"

    def _parameter_list(self) -> str:
        optional = zip(self.parameters[self.required :], self.defaults, strict=True)
        return ", ".join([*self.parameters[: self.required], *(" = ".join(pair) for pair in optional)])


def parse_overloads(text: str) -> tuple[Signature, ...]:
    return tuple(map(Signature.parse, text.split(OVERLOAD_SEPARATOR))) if text else ()


def is_arithmetic(type_: str) -> bool:
    return _ARITHMETIC.fullmatch(type_) is not None


def _split_parameters(text: str) -> list[str]:
    """Split on the commas that no bracket encloses."""
    parameters: list[str] = []
    depth = 0
    for piece in text.split(", ") if text else ():
        if depth:
            parameters[-1] += ", " + piece
        else:
            parameters.append(piece)
        depth += piece.count("(") + piece.count("<") - piece.count(")") - piece.count(">")
    return parameters
