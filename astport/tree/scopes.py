"""Name lookup for the token parser: which declaration of a word is in scope at an offset."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from astport.tree.nodes import Declaration


@dataclass
class Scope:
    start: int
    name: str = ""  # qualified, of a namespace or a record
    is_namespace: bool = False
    is_record: bool = False
    end: int = sys.maxsize  # until the parser has closed it

    def qualify(self, name: str) -> str:
        return f"{self.name}::{name}" if self.name else name


class Scopes:
    def __init__(self) -> None:
        self._declared: defaultdict[str, list[tuple[Scope, Declaration]]] = defaultdict(list)
        self.by_offset: dict[int, Declaration] = {}
        self.members: defaultdict[str, dict[str, Declaration]] = defaultdict(dict)  # by the record's word
        self.namespace_aliases: dict[str, str] = {}
        self.used_namespaces: list[str] = []
        self.namespaces: list[Scope] = []

    def declare(self, word: str, declaration: Declaration, scope: Scope) -> None:
        self._declared[word].append((scope, declaration))
        self.by_offset.setdefault(declaration.at, declaration)
        if scope.is_record:
            self.members[scope.name.rpartition(":")[2]][word] = declaration

    def visible(self, word: str, offset: int) -> Iterator[Declaration]:
        """The declarations in scope, the latest first. A member is in scope throughout its class."""
        for scope, declaration in reversed(self._declared.get(word, ())):
            if (scope.start if scope.is_record else max(scope.start, declaration.at)) <= offset < scope.end:
                yield declaration

    def lookup(self, word: str, offset: int) -> Declaration | None:
        return next(self.visible(word, offset), None) if word in self._declared else None

    def namespace_at(self, offset: int) -> str:
        around = (each.name for each in reversed(self.namespaces) if each.start <= offset < each.end)
        return next(around, "")
