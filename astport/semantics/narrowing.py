"""Spells out the conversions in braces that nvcc only warns of."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from astport.model import Fix, wrap
from astport.semantics.templates import is_generic
from astport.semantics.view import View
from astport.text.facts import Diagnostic

_TARGET = re.compile(r"narrowed .*?to (?:type )?'([^']+)'( \(aka '[^']+'\))?(?: in initializer list)?$")
_STANDARD_ALIAS = re.compile(r"(std::)?(u?int\d+_t|size_t|ptrdiff_t|u?intptr_t)")
_ENDS_A_VALUE = (b",", b"}", b"...")


class Narrowing:
    def __init__(self, view: View) -> None:
        self._view = view
        self._source = view.source
        self._values_in = cache(self._split)
        self._is_generic = cache(lambda opening: is_generic(view, opening + 1))
        self._not_one_value = view.macros.with_commas | view.macros.holding(b"{")

    def cast(self, token: int, errors: Sequence[Diagnostic]) -> Fix | None:
        """The repair for the value that starts at a token, if clang found it narrowed."""
        source = self._source
        targets = {found.groups() for error in errors if (found := _TARGET.search(error.message))}
        scope = source.scope_at(token)
        if not targets:
            return None
        listed = self._values_in(scope).get(token) if scope else None
        value = listed or self._macro_argument(token)
        if value is None or any(source.words[at] in self._not_one_value for at in source.top_level(value)):
            return None
        target, alias = targets.pop()
        reason = "braces do not narrow a value"
        if (
            listed
            and scope
            and not targets
            and not self._is_generic(scope.start)
            and self._is_fixed(target, alias)
        ):
            return Fix(reason, wrap(source.span(value), f"static_cast<{target}>(".encode(), b")"))
        return Fix(reason, wrap(source.span(value), b"astport::narrow(", b")"), ("language/narrowing.h",))

    def _is_fixed(self, target: str, alias: str | None) -> bool:
        """A typedef may be out of scope, and it or a macro may mean another type in another build."""
        if alias:
            return bool(_STANDARD_ALIAS.fullmatch(target))
        words = tuple(target.encode().split())
        return not any(each.body == words for group in self._view.macros.by_name.values() for each in group)

    def _split(self, scope: range) -> dict[int, range]:
        """The values in a pair of braces, by their first tokens."""
        source = self._source
        lines = source.directives_in(scope[1:])
        edges = [scope.start + 1, *(end for line in lines for end in (line.tokens.start, line.tokens.stop))]
        edges.append(scope.stop - 1)
        values = {}
        for start, stop in zip(edges[::2], edges[1::2], strict=True):
            for value in source.split(range(start, stop)):
                if source.words[value.start] == b".":  # a designator
                    value = value[3:]
                if value and source.words[value[-1]] == b"...":
                    value = value[:-1]
                if value and source.after(value[-1]) in _ENDS_A_VALUE:
                    values[value.start] = value
        return values

    def _macro_argument(self, token: int) -> range | None:
        """The argument that starts here, if its macro uses it only as a whole value in braces."""
        macros = self._view.macros
        for definition, arguments in macros.uses(self._source, macros.holding(b"{")):
            parameters = definition.parameters or (b"",)
            for position, argument in enumerate(arguments):
                if argument.start == token:
                    parameter = parameters[min(position, len(parameters) - 1)]
                    return argument if _is_only_listed(definition.body, parameter) else None
        return None


def _is_only_listed(body: Sequence[bytes], parameter: bytes) -> bool:
    brackets = [b""]
    for before, word, after in zip((b"", *body), body, (*body[1:], b""), strict=False):
        if word in (b"(", b"[", b"{"):
            brackets.append(word)
        elif word in (b")", b"]", b"}") and len(brackets) > 1:
            brackets.pop()
        elif word == parameter:
            is_whole_value = before in (b"{", b",") and after in _ENDS_A_VALUE
            if brackets[-1] != b"{" or not is_whole_value:
                return False
    return True
