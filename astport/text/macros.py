"""The project's macros: what each expands to, and what becomes of its arguments."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from astport.model.closure import reachable
from astport.text.conditions import integer_value
from astport.text.directives import Macro
from astport.text.source import Source
from astport.text.tokens import is_identifier, is_string

_ASM_QUALIFIERS = (b"volatile", b"__volatile__", b"__volatile", b"inline", b"__inline__")
_DEEPEST_ALIAS = 8


class Definition(NamedTuple):
    """A macro, apart from its file."""

    name: bytes
    parameters: tuple[bytes, ...] | None
    body: tuple[bytes, ...]

    @classmethod
    def of(cls, source: Source, macro: Macro) -> Definition:
        return cls(macro.name, macro.parameters, tuple(source.run(macro.body)))

    @property
    def callee(self) -> tuple[bytes, ...]:
        """What the macro is another name for: its body, less a list that only passes its parameters on."""
        if self.parameters is None:
            return self.body
        passed = (b"(", *b" , ".join(self.parameters).split(), b")")
        return self.body[: -len(passed)] if self.body[-len(passed) :] == passed else ()


class Macros:
    def __init__(self, definitions: Iterable[Definition]) -> None:
        self.by_name: dict[bytes, list[Definition]] = {}
        for definition in definitions:
            self.by_name.setdefault(definition.name, []).append(definition)

    def words_of(self, name: bytes) -> Iterator[bytes]:
        """The words in the bodies of a macro's definitions. There are none for any other name."""
        return (word for each in self.by_name.get(name, ()) for word in each.body)

    def takes_arguments(self, name: bytes) -> bool:
        return any(each.parameters is not None for each in self.by_name[name])

    def expansion(self, name: bytes, *, is_called: bool = False) -> tuple[bytes, ...]:
        """What a macro with one meaning stands for, through other such macros. Empty for any other word."""
        words: tuple[bytes, ...] = ()
        for _ in range(_DEEPEST_ALIAS):
            group = self.by_name.get(name, ())
            bodies = {each.callee if is_called or each.parameters is None else () for each in group}
            if len(bodies) != 1 or not all(bodies):
                break
            words = bodies.pop()
            name = words[0] if len(words) == 1 else b""
        return words

    def callee(self, name: bytes) -> bytes:
        """The qualified name that a call of this macro calls. Empty unless the macro does no more."""
        words = self.expansion(name, is_called=True) if name in self.by_name else ()
        is_name = (
            all(word == b"::" or is_identifier(word) for word in words)
            and len(words) - words.count(b"::") <= words.count(b"::") + 1
        )
        return b"".join(words).removeprefix(b"::") if is_name else b""

    def integer(self, name: bytes) -> int | None:
        return integer_value(b"".join(self.expansion(name)).strip(b"()"))

    def specifiers(self, name: bytes, keywords: Collection[bytes]) -> set[bytes] | None:
        """The words of a macro that expands to these keywords alone, with their arguments. Else None."""
        words = set(
            reachable(
                [name],
                lambda word: (each for one in self.by_name.get(word, ()) for each in _exposed(one.body)),
            )
        )
        is_qualifier = all(word in keywords or word in self.by_name or word == b")" for word in words)
        return (
            words
            if is_qualifier and (not words.isdisjoint(keywords) or not self.takes_arguments(name))
            else None
        )

    @cached_property
    def asm_aliases(self) -> set[bytes]:
        """The macros that are other names for the keyword `asm`."""
        return {
            name
            for name in self.holding(b"asm", b"__asm__", b"__asm")
            if (words := self.expansion(name, is_called=True)) and set(words[1:]) <= set(_ASM_QUALIFIERS)
        }

    def holding(self, *words: bytes) -> set[bytes]:
        """The macros whose expansion may hold one of the words."""
        direct = (name for word in words for name in self._users.get(word, ()))
        return set(reachable(direct, lambda name: self._users.get(name, ())))

    @cached_property
    def with_commas(self) -> set[bytes]:
        """The macros that may expand to a comma outside parentheses."""
        found: set[bytes] = set()
        exposed = {
            name: {word for each in group for word in _exposed(each.body)}
            for name, group in self.by_name.items()
        }
        separators = {b",", b"__VA_ARGS__"}
        while more := {name for name, words in exposed.items() if words & separators} - found:
            found |= more
            separators = more
        return found

    @cached_property
    def strings(self) -> dict[bytes, list[list[bytes]]]:
        """The macros that stand for string literals alone, with the literals of each definition."""
        found: dict[bytes, list[list[bytes]]] = {}

        def is_known(word: bytes) -> bool:
            return is_string(word) or len(found.get(word, ())) == 1

        def is_made_of_strings(definition: Definition) -> bool:
            return definition.parameters is None and all(map(is_known, definition.body))

        def literals(definition: Definition) -> list[bytes]:
            return [
                part for word in definition.body for part in (found[word][0] if word in found else [word])
            ]

        while more := {
            name: [literals(definition) for definition in group]
            for name, group in self.by_name.items()
            if name not in found and group and all(map(is_made_of_strings, group))
        }:
            found |= more
        return found

    def uses(self, source: Source, names: Iterable[bytes]) -> Iterator[tuple[Definition, list[range]]]:
        """Each use of these macros in a file, with its arguments."""
        for token in source.find(*names):
            closing = source.closing_parenthesis(token + 1)
            if closing is not None and source.words[token - 1] != b"define":
                arguments = source.split(range(token + 2, closing), templates=False)
                yield from (
                    (each, arguments) for each in self.by_name.get(source.words[token], ()) if each.parameters
                )

    def unexpanded_arguments(self, source: Source) -> set[int]:
        """The tokens that macros only paste or turn into strings, and that so name nothing."""
        found: set[int] = set()
        direct = self._users.get(b"##", set()) | self._users.get(b"#", set())
        for definition, arguments in self.uses(source, direct):
            for parameter, argument in zip(definition.parameters or (), arguments, strict=False):
                if parameter != b"__VA_ARGS__" and not is_expanded(definition, parameter):
                    is_string = b"##" not in definition.body
                    found.update(argument if is_string or len(argument) == 1 else ())
        return found

    @cached_property
    def _users(self) -> dict[bytes, set[bytes]]:
        users = defaultdict(set)
        for name, definitions in self.by_name.items():
            for word in {word for definition in definitions for word in definition.body}:
                users[word].add(name)
        return users


def is_expanded(definition: Definition, parameter: bytes) -> bool:
    """Whether a parameter stands anywhere as itself, neither pasted nor made a string; or nowhere."""
    body = (b"", *definition.body, b"")
    places = [at for at, word in enumerate(body) if word == parameter]
    return not places or any(body[at - 1] not in (b"#", b"##") and body[at + 1] != b"##" for at in places)


def _exposed(words: Sequence[bytes]) -> Iterator[bytes]:
    depth = 0
    for word in words:
        depth += (word == b"(") - (word == b")")
        if depth == 0:
            yield word
