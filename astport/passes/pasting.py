"""Works out the names that macros paste together, and how to respell the macros to paste HIP's."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from astport.target.catalog import Catalog, Symbol
from astport.text import Source
from astport.text.macros import Definition, Macros

_DEEPEST_FORWARDING = 4
_PREFIXES = (b"cu", b"CU", b"nv", b"NV", b"nccl", b"NCCL")


class Piece(NamedTuple):
    word: bytes
    macro: bytes  # the macro whose body has it; empty for an argument at the use
    position: int  # in that body, or the argument's token
    is_shared: bool = False  # an argument that serves for more than this paste


Paste = tuple[Piece, ...]


def joined(paste: Iterable[Piece]) -> bytes:
    return b"".join(piece.word for piece in paste)


def first_argument(paste: Paste) -> int:
    return next(piece.position for piece in paste if not piece.macro)


def pastes_in(source: Source, macros: Macros) -> Iterator[Paste]:
    """What each use of a macro in a file pastes, through any macros that it passes its arguments to."""
    for definition, arguments in macros.uses(source, macros.holding(b"##")):
        enclosing = source.macro_at(arguments[0].start) if arguments else None
        passed_on = (enclosing and enclosing.parameters) or ()
        pieces = [
            Piece(source.words[each.start], b"", each.start)
            if len(each) == 1 and source.words[each.start] not in passed_on
            else None
            for each in arguments
        ]
        found = _pastes(macros, definition, pieces, 0)
        # One with no argument in it is some macro's own use, and is found there.
        yield from (paste for paste in found if not all(piece.macro for piece in paste))


def _pastes(
    macros: Macros, definition: Definition, arguments: Sequence[Piece | None], depth: int
) -> Iterator[Paste]:
    given = dict(zip(definition.parameters or (), arguments, strict=False))
    for parameter, piece in given.items():
        if piece and not piece.macro and definition.body.count(parameter) > 1:
            given[parameter] = piece._replace(is_shared=True)
    pieces = [
        given.get(word) if word in (definition.parameters or ()) else Piece(word, definition.name, position)
        for position, word in enumerate(definition.body)
    ]
    for chain in _chains(definition.body):
        if all(pieces[position] for position in chain):
            yield tuple(filter(None, (pieces[position] for position in chain)))
    inner = macros.by_name.keys() & set(definition.body) - {definition.name}
    if inner and depth < _DEEPEST_FORWARDING:
        # An argument that is passed on is expanded first. That is why CONCAT takes two macros.
        for position, word in enumerate(definition.body):
            if word in given:
                pieces[position] = _expanded(macros, pieces[position])
        body = Source(Path(), b" ".join((b";", *definition.body)))
        for called, forwarded in macros.uses(body, inner):
            passed = [pieces[each.start - 1] if len(each) == 1 else None for each in forwarded]
            yield from _pastes(macros, called, passed, depth + 1)


def _expanded(macros: Macros, piece: Piece | None) -> Piece | None:
    definitions = macros.by_name.get(piece.word, ()) if piece else ()
    words = [each for each in definitions if each.parameters is None and len(each.body) == 1]
    chosen = next((each for each in words if each.body[0].startswith(_PREFIXES)), None)
    return Piece(chosen.body[0], chosen.name, 0) if chosen else piece


def _chains(words: Sequence[bytes]) -> Iterator[range]:
    """The runs `a ## b ## c` in a macro's body, as ranges that step over the `##`."""
    position = 1
    while position < len(words) - 1:
        first = position - 1
        while position < len(words) - 1 and words[position] == b"##":
            position += 2
        if position - first > 1:
            yield range(first, position, 2)
        position += 1


def may_paste_cuda(definition: Definition, catalog: Catalog) -> bool:
    """Whether a macro holds the beginning of a catalogued name, where it could be pasted."""
    body = (b"(", *definition.body, b",")
    for before, word, after in zip(body, body[1:], body[2:], strict=False):
        is_placed = after == b"##" or (before, after) == (b"(", b",")
        is_likely = word.startswith(_PREFIXES) or (word.startswith(b"__") and after == b"##")
        if is_placed and is_likely and word not in (definition.parameters or ()):
            is_whole = word in catalog.active_names and word != b"cuda" and after != b"##"
            if not is_whole and any(name.startswith(word) for name in catalog.active_names):
                return True
    return False


def respell(
    pastes: Iterable[Paste],
    definitions: Iterable[Definition],
    catalog: Catalog,
    lookup: Callable[[bytes], Symbol | None],
) -> Mapping[Piece, bytes]:
    """The spelling of each macro's fixed pieces that gives the most equivalents."""
    used = set(pastes)
    heard = {paste[0] for paste in used}
    guessed = (paste for each in definitions for paste in _possible(each, catalog) if paste[0] not in heard)
    votes: defaultdict[Piece, Counter[bytes]] = defaultdict(Counter)
    for paste in sorted({*used, *guessed}):
        first, last = paste[0], paste[-1]
        symbol = lookup(joined(paste))
        middle = joined(paste[bool(first.macro) : len(paste) - bool(last.macro)])
        if not (symbol and symbol.hip_name and middle):
            continue
        before, found, after = symbol.hip_name.encode().partition(middle)
        if found and bool(before) == bool(first.macro) and bool(after) == bool(last.macro):
            votes[first][before] += 1
            votes[last][after] += 1
        elif first.word == b"cuda":
            votes[first][b"hip"] += 0  # the use can spell the rest
    spellings = {piece: counts.most_common(1)[0][0] for piece, counts in votes.items() if piece.macro}
    return {piece: word for piece, word in spellings.items() if word != piece.word}


def _possible(definition: Definition, catalog: Catalog) -> Iterator[Paste]:
    """A macro that nobody uses goes by the catalogued names that begin as its pastes do."""
    for chain in _chains(definition.body):
        prefix = Piece(definition.body[chain[0]], definition.name, chain[0])
        if prefix.word.startswith(_PREFIXES) and prefix.word not in (definition.parameters or ()):
            names = (name for name in catalog.active_names if name.startswith(prefix.word))
            yield from ((prefix, Piece(name[len(prefix.word) :], b"", 0)) for name in names)
