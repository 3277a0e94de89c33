"""Translates names that a macro pastes together, such as `cuda##name`."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Edit, Fix, Span, codes, display, insert, replace
from astport.passes.base import Output, Pass, visits
from astport.passes.file import File
from astport.passes.pasting import Paste, Piece, first_argument, joined, pastes_in
from astport.target.catalog import Status
from astport.target.catalog.spelling import needs_of, needs_of_hidden_call
from astport.text import Source
from astport.text.directives import line_break
from astport.tree.nodes import NameUse


@visits(Source, in_hip_paths=True)
def respell_pastes(file: File, source: Source) -> Iterator[Output]:
    spellings = {Piece(*piece): word for piece, word in file.context.pasted}
    for macro in source.macros if spellings else ():
        pieces = ((token, Piece(source.words[token], macro.name, at)) for at, token in enumerate(macro.body))
        edits = tuple(
            _respelled(file, token, spellings[piece]) for token, piece in pieces if piece in spellings
        )
        if edits:
            yield Fix("CUDA names are pasted together from this", edits)
    for paste in dict.fromkeys(pastes_in(source, file.macros)):
        ported = tuple(piece._replace(word=spellings.get(piece) or _renamed(file, piece)) for piece in paste)
        yield from _at_use(file, joined(paste), ported)


def _respelled(file: File, token: int, word: bytes) -> Edit:
    """Where only a namespace is left of a piece, nothing can be pasted to it."""
    takes_the_paste = word.endswith(b"::") and file.source.words[token + 1] == b"##"
    return replace(file.source.span(range(token, token + 1 + takes_the_paste)), word)


def _renamed(file: File, piece: Piece) -> bytes:
    """An argument that a macro also uses as it is gets its equivalent from the `names` pass."""
    uses = () if piece.macro else file.tree.at(NameUse, file.source.starts[piece.position])
    symbol = file.active_symbol(uses) if uses else None
    return symbol.hip_name.encode() if symbol and symbol.hip_name else piece.word


def _at_use(file: File, name: bytes, ported: Paste) -> Iterator[Output]:
    """Where the ported macro would not give the equivalent, an argument is changed to make up for it."""
    source, text, result = file.source, display(name), joined(ported)
    span = source.span(first_argument(ported))
    symbol = None if (text, True) in file.context.declared else file.catalog.get(text)
    if symbol and symbol.status is Status.UNSUPPORTED:
        message = f"the macro pastes `{text}`, which has no equivalent in ROCm {file.catalog.rocm}"
        yield source.finding(codes.HIP_UNSUPPORTED, span, text, message, symbol.advice)
        return
    wanted = symbol.hip_name.encode() if symbol and symbol.hip_name else name
    needs = (*needs_of(symbol), *needs_of_hidden_call(symbol)) if symbol else ()
    reason = f"`{text}` is `{display(wanted)}` in HIP"
    if wanted == result:
        if needs:
            yield Fix(reason, (), needs)
    elif symbol is None:
        # A name of the project's own changes with its parts, so its other mentions follow.
        for token in source.find(name) if b"::" not in result else ():
            yield Fix(f"a macro now pastes `{display(result)}`", (replace(source.span(token), result),))
    elif edit := _making_up(file, ported, wanted) or _alias(file, span, result, wanted):
        yield Fix(reason, (edit,), needs)
    else:
        message = f"the macro now pastes `{display(result)}`, where the port needs `{display(wanted)}`"
        yield source.finding(codes.PASTED_NAME, span, text, message)


def _making_up(file: File, paste: Paste, wanted: bytes) -> Edit | None:
    """A change to one argument that makes the macro paste the wanted name."""
    for at, piece in enumerate(paste):
        before, after = joined(paste[:at]), joined(paste[at + 1 :])
        fits = wanted.startswith(before) and wanted.endswith(after) and len(wanted) > len(before + after)
        if fits and not piece.macro and not piece.is_shared:
            return replace(file.source.span(piece.position), wanted[len(before) : len(wanted) - len(after)])
    return None


def _alias(file: File, use: Span, result: bytes, wanted: bytes) -> Edit | None:
    """A macro that turns the pasted name into the wanted one, on a line before the use."""
    source = file.source
    if file.catalog.is_hip_name(display(result)) or b"::" in result:
        return None
    token = source.token_at(use.start)
    while token and line_break(source.gaps[token]) is None:
        token -= 1
    start = source.line_span(source.starts[token]).start
    is_clear = not source.text[start : source.starts[token]].strip()
    return insert(start, b"#define %s %s%s" % (result, wanted, source.newline)) if is_clear else None


PASS = Pass("pastes", "Translates names that macros paste together", (respell_pastes,))
