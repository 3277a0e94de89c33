"""Translates names that a macro pastes together, such as `cuda##name`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from astport import codes
from astport.catalog import Status, Symbol
from astport.model import Edit, Fix, display, replace
from astport.passes.base import Output, Pass
from astport.semantics.macros import Paste, Pattern, fill, paste_chains, pattern_of
from astport.semantics.twins import needs_of
from astport.semantics.view import View


def run(view: View) -> Iterator[Output]:
    source = view.source
    renamed = {pattern: _renamed(view, pattern, names) for pattern, names in view.setting.pasted}
    if not renamed:
        return
    for macro in source.macros:
        for chain in paste_chains(source.run(macro.body)):
            tokens = [macro.body[position] for position in chain]
            pattern = pattern_of((source.words[token] for token in tokens), macro.parameters)
            pieces = zip(tokens, pattern, renamed.get(pattern, pattern), strict=True)
            if edits := tuple(replace(source.span(token), new) for token, old, new in pieces if new != old):
                yield Fix("the macro pastes CUDA names together", edits, typed=False)
    for paste in dict.fromkeys(view.macros.pastes(source)):
        if paste.pattern in renamed and paste.fillers:
            yield from _at_use(view, paste, renamed[paste.pattern])


def _symbol(view: View, name: bytes) -> Symbol | None:
    text = name.decode("latin-1")
    return None if (text, True) in view.setting.declared else view.catalog.get(text)


def _renamed(view: View, pattern: Pattern, names: tuple[bytes, ...]) -> Pattern:
    """The pattern that gives the most twins. A macro that nobody uses goes by the catalog's names."""
    prefix, suffix = pattern[0], pattern[-1]
    if not names:
        names = tuple(
            name for name in view.catalog.active_names if name.startswith(prefix) and name.endswith(suffix)
        )
    votes: Counter[Pattern] = Counter()
    for name in sorted(names):
        symbol = _symbol(view, name)
        middle = name[len(prefix) : len(name) - len(suffix)]
        if symbol and symbol.twin and middle:
            before, found, after = symbol.twin.encode().partition(middle)
            if found and bool(before) == bool(prefix) and bool(after) == bool(suffix):
                votes[before, *pattern[1:-1], after] += 1
            elif prefix == b"cuda" and not suffix:
                votes[b"hip", *pattern[1:]] += 0  # the use can spell the rest
    return votes.most_common(1)[0][0] if votes else pattern


def _at_use(view: View, paste: Paste, renamed: Pattern) -> Iterator[Output]:
    """Where the renamed macro would not give the twin, the argument is changed to make up for it."""
    source = view.source
    fillers = [source.words[token] for token in paste.fillers]
    name, result = fill(paste.pattern, fillers), fill(renamed, fillers)
    span = source.span(paste.fillers[0])
    symbol = _symbol(view, name)
    if symbol and symbol.status is Status.UNSUPPORTED:
        message = f"the macro pastes `{symbol.name}`, which has no twin in ROCm {view.catalog.rocm}"
        yield source.finding(codes.HIP_UNSUPPORTED, span, symbol.name, message, symbol.advice)
        return
    wanted = symbol.twin.encode() if symbol and symbol.twin else name
    needs = needs_of(symbol) if symbol else ()
    reason = f"`{display(name)}` is `{display(wanted)}` in HIP"
    if wanted == result:
        if needs:
            yield Fix(reason, (), needs, typed=False)
    elif edit := _making_up(view, paste, renamed, wanted):
        yield Fix(reason, (edit,), needs, typed=False)
    elif symbol or name in source.index or name in view.macros.by_name:
        message = f"the macro now pastes `{display(result)}`, where the port needs `{display(wanted)}`"
        yield source.finding(codes.PASTED_NAME, span, display(name), message)


def _making_up(view: View, paste: Paste, renamed: Pattern, wanted: bytes) -> Edit | None:
    """A change to one argument that makes the macro paste the wanted name."""
    fillers = [view.source.words[token] for token in paste.fillers]
    for hole, token in enumerate(paste.fillers):
        before, _, after = fill(renamed, (*fillers[:hole], b" ", *fillers[hole + 1 :])).partition(b" ")
        if wanted.startswith(before) and wanted.endswith(after) and len(wanted) > len(before + after):
            return replace(view.source.span(token), wanted[len(before) : len(wanted) - len(after)])
    return None


PASS = Pass("pastes", "Translates names that macros paste together", run)
