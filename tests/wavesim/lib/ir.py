"""Just enough of a reader for the textual LLVM IR that clang prints."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

NAME = r'"[^"]*"|[-\w.$]+'
# Strings match too (with an empty group), so that an @ inside one is not taken for a symbol.
SYMBOL = re.compile(rf'@({NAME})|"[^"]*"')


class SimError(Exception):
    """The simulator cannot build the program."""


@dataclass
class Symbol:
    """A global variable (one line) or a function (a head line and, if defined, a body)."""

    head: str
    body: list[str] = field(default_factory=list)

    @cached_property
    def uses(self) -> set[str]:
        return set(SYMBOL.findall("\n".join([self.head, *self.body])))

    def has(self, words: str) -> bool:
        """Whether the head holds one of the given |-separated keywords."""
        return bool(re.search(rf" ({words})[ ,]", re.sub(r'"[^"]*"', "", self.head)))

    def is_public(self) -> bool:
        """Whether it is defined here and can be named from outside, as every kernel can."""
        return self.head.startswith(("@", "define ")) and not self.has(
            "external|extern_weak|private|internal"
        )

    def parameters(self) -> list[str]:
        """Each parameter's type and attributes, without its name."""
        found, depth = [""], 0
        for token in re.findall(r'"[^"]*"|.', re.split(rf"@(?:{NAME})\(", self.head, maxsplit=1)[1]):
            depth += (token in "([{<") - (token in ")]}>")
            if depth < 0:
                break
            if token == "," and depth == 0:
                found.append("")
            else:
                found[-1] += token
        return [re.sub(rf" %({NAME})$", "", text.strip()) for text in found if text]

    def text(self) -> str:
        return "\n".join([self.head, *self.body, "}"]) if self.body else self.head


def read(text: str) -> tuple[dict[str, Symbol], list[str]]:
    """Return the symbols by name, and the type and numbered-metadata lines they may need."""
    symbols: dict[str, Symbol] = {}
    support = []
    lines = iter(text.split("\n"))
    for line in lines:
        if line.startswith(("@", "define ", "declare ")):
            name = next(filter(None, SYMBOL.findall(line)))
            body = iter(lines.__next__, "}") if line.startswith("define ") else ()
            symbols[name] = Symbol(line, [row for row in body if row])
        elif re.match(r"%|!\d", line):
            support.append(line)
        elif line.startswith("module asm") or "llvm.global_ctors" in symbols:
            raise SimError("not emulated: file-scope asm or constructors in device code")
    return symbols, support


def reachable(symbols: dict[str, Symbol], roots: Iterable[str]) -> set[str]:
    seen: set[str] = set()
    pending = list(roots)
    while pending:
        name = pending.pop()
        if name in symbols and name not in seen:
            seen.add(name)
            pending += symbols[name].uses
    return seen
