"""Follows arguments through the project's macros, to see what becomes of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from astport.model.closure import reachable
from astport.semantics.setting import Definition
from astport.text import Source, is_string


class Macros:
    def __init__(self, definitions: Iterable[Definition]) -> None:
        self.by_name: defaultdict[bytes, list[Definition]] = defaultdict(list)
        for definition in definitions:
            self.by_name[definition.name].append(definition)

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
                    (each, arguments) for each in self.by_name[source.words[token]] if each.parameters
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
