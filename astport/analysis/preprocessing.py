"""Follows the preprocessor through a unit's own files, as far as a build's macros are known.

A condition is true, false or unknown. Of an unknown one both sides are followed, so a branch that is
not reached here is compiled in no pass of any compiler.
"""

from __future__ import annotations

import os
import re
from collections import ChainMap, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from astport.analysis.scan import Scan
from astport.analysis.units import Unit
from astport.text import is_identifier
from astport.text.conditions import value_of
from astport.text.outline import OPAQUE, Arm, Choice, Define, Forget, Inclusion, Step

Body = tuple[bytes, ...] | None  # None: the macro is undefined
UNKNOWN = (b"__astport_unknown",)  # it may or may not be defined
_MOST_STEPS = 200_000
_DEEPEST_EXPANSION = 16
_SPELLED_OPERATORS = {b"and": b"&&", b"or": b"||", b"not": b"!"}
_WORD = re.compile(rb"\w+|\S")


class Outside(NamedTuple):
    """What the build says of the things that a unit's files and flags do not supply."""

    is_open: Callable[[bytes], bool]  # the port, or its compiler, may give this macro another meaning
    is_undefined: Callable[[bytes], bool]  # no compiler and no installed header defines it
    lacks_header: Callable[[str, str], bool]  # by includer and name
    predefined: Mapping[bytes, Body] = {}


class _TooLong(Exception):
    pass


class Preprocessing:
    def __init__(self, unit: Unit, scans: Mapping[str, Scan], outside: Outside) -> None:
        self.files: set[str] = set()  # those that may be read
        self.taken: set[tuple[str, int]] = set()  # the branches that may be, by file and start
        self.switches: dict[tuple[str, int], str] = {}  # what rules a branch out, where one was
        self.defined: list[bytes] = []  # the macros that its files may define or undefine, in order
        # By includer and the offset of the name, each with how many of `defined` come before it.
        self.sure_inclusions: dict[tuple[str, int], int] = {}
        self.is_complete = True
        self._scans, self._outside = scans, outside
        self._macros: ChainMap[bytes, Body] = ChainMap(
            {**outside.predefined, **dict(map(_given, unit.command.macros))}
        )
        self._headers: defaultdict[tuple[str, int], dict[str, None]] = defaultdict(dict)
        forced = []
        for includer, mention, header, _ in unit.reach.edges:
            if mention.span.start == mention.span.end:
                forced.append(header)
            else:
                self._headers[includer, mention.span.start][header] = None
        self._steps_left = _MOST_STEPS
        try:
            for path in (*forced, unit.source):
                self._include(path)
        except (_TooLong, RecursionError):
            self.is_complete = False

    def _include(self, path: str) -> None:
        outline = self._scans[path].outline
        guard = os.fsencode(path) if outline.is_read_once else outline.guard
        state = self._macros.get(guard)

        def read() -> None:
            self.files.add(path)
            if guard:
                self._macros[guard] = ()
            self._follow(path, outline.steps)

        if state is None:
            read()
        elif state == UNKNOWN:
            self._one_of([read, lambda: self._macros.update({guard: ()})])

    def _follow(self, path: str, steps: Sequence[Step]) -> None:
        self._steps_left -= len(steps)
        if self._steps_left < 0:
            raise _TooLong
        for step in steps:
            if isinstance(step, Define):
                self._macros[step.name] = step.body
                self.defined.append(step.name)
            elif isinstance(step, Forget):
                self._macros[step.name] = UNKNOWN
            elif isinstance(step, Inclusion):
                if len(self._macros.maps) == 1:
                    self.sure_inclusions.setdefault((path, step.at), len(self.defined))
                headers = self._headers.get((path, step.at), ())
                self._one_of([partial(self._include, each) for each in headers])
            else:
                self._choose(path, step)

    def _choose(self, path: str, choice: Choice) -> None:
        ways: list[Callable[[], None]] = []
        winner: Arm | None = None
        for arm in choice.arms:
            value = 0 if winner else _value_of((*self._expanded(path, arm.condition, 0),))
            if value == 0:
                switch = f"{arm.spelling} of {winner.spelling}" if winner else arm.spelling
                self.switches.setdefault((path, arm.body.start), switch)
                continue
            self.taken.add((path, arm.body.start))
            ways.append(partial(self._follow, path, arm.steps))
            winner = arm if value else None
        if any(arm.steps for arm in choice.arms):
            self._one_of(ways if winner else [*ways, lambda: None])

    def _one_of(self, ways: Sequence[Callable[[], None]]) -> None:
        """Follows each way from the same macros, and keeps what they agree on."""
        if len(ways) <= 1:
            for way in ways:
                way()
            return
        before, outcomes = self._macros, []
        for way in ways:
            self._macros = before.new_child()
            way()
            outcomes.append(self._macros)
        self._macros = before
        for name in set().union(*(each.maps[0] for each in outcomes)):
            bodies = {each.get(name, UNKNOWN) for each in outcomes}
            is_defined = bodies.isdisjoint((None, UNKNOWN))
            before[name] = bodies.pop() if len(bodies) == 1 else OPAQUE if is_defined else UNKNOWN

    def _body(self, name: bytes) -> Body:
        if self._outside.is_open(name):
            return UNKNOWN
        if (body := self._macros.get(name)) is not None:
            return body
        return None if self._outside.is_undefined(name) else UNKNOWN

    def _expanded(self, path: str, words: Sequence[bytes], depth: int) -> Iterator[bytes]:
        """A condition with numbers in place of what is known. Each name that remains is unknown."""
        at = 0
        while at < len(words):
            word, is_called = words[at], words[at + 1 : at + 2] == (b"(",)
            at += 1
            if word == b"defined" and (names := words[at + is_called :][:1]):
                at += 3 if is_called else 1
                body = self._body(names[0])
                yield from UNKNOWN if body == UNKNOWN else [b"0" if body is None else b"1"]
            elif word == b"__has_include" and is_called and b")" in words[at:]:
                end = words.index(b")", at)
                name, at = b"".join(words[at + 1 : end]), end + 1
                is_absent = name[:1] in b'<"' and self._outside.lacks_header(path, os.fsdecode(name[1:-1]))
                yield from [b"0"] if is_absent else UNKNOWN
            elif word in (b"true", b"false"):
                yield b"1" if word == b"true" else b"0"
            elif not is_identifier(word) or is_called or word in _SPELLED_OPERATORS:
                yield _SPELLED_OPERATORS.get(word, word)
            elif (body := self._body(word)) is None:
                yield b"0"
            elif body in (UNKNOWN, OPAQUE) or depth == _DEEPEST_EXPANSION or word in body:
                yield from UNKNOWN
            else:
                yield from self._expanded(path, body, depth + 1)


@lru_cache(1 << 12)
def _value_of(condition: tuple[bytes, ...]) -> int | None:
    return value_of([*condition], {})


def _given(flag: str) -> tuple[bytes, Body]:
    """The macro of a -D or -U flag."""
    head, equals, value = os.fsencode(flag[2:]).partition(b"=")
    name, bracket, _ = head.partition(b"(")
    if flag.startswith("-U"):
        return name, None
    return name, OPAQUE if bracket else tuple(_WORD.findall(value)) if equals else (b"1",)
