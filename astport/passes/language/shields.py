"""Hides a project's macros, such as `-DB=4`, from the HIP headers that use those words for something else."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from astport.model import Edit, Fix, Span, display
from astport.passes.base import FIRST_RANK
from astport.passes.file import File
from astport.target.behaviour import BEHAVIOUR
from astport.text.directives import text_start

_RANKS = 8  # the lines that other passes insert have ranks from FIRST_RANK up to this much more


class _Lines(NamedTuple):
    """Includes of HIP's headers: the text that they replace, which is empty for new ones."""

    span: Span
    macros: frozenset[bytes]


@cache
def header_words(library: str = "") -> frozenset[bytes]:
    """The words of a library's HIP headers that its CUDA headers lack. With no library, those of all."""
    table = BEHAVIOUR["header_words"]
    return frozenset((table.get(library, "") if library else " ".join(table.values())).encode().split())


def shield_includes(file: File, fixes: Sequence[Fix]) -> Iterator[Fix]:
    """Surrounds each run of such includes, old or new, with `push_macro` and `pop_macro`."""
    if not (file.context.given_macros or file.context.defined_macros):
        return
    runs: list[_Lines] = []
    for lines in sorted(_includes(file, fixes), key=lambda each: each.span):
        if runs and runs[-1].span.end >= lines.span.start:
            lines = _Lines(Span(runs[-1].span.start, lines.span.end), runs.pop().macros | lines.macros)
        runs.append(lines)
    for (start, end), macros in runs:
        if names := sorted(macros):
            hide = (
                line for name in names for line in (b'#pragma push_macro("%s")' % name, b"#undef " + name)
            )
            restore = (b'#pragma pop_macro("%s")' % name for name in names)
            edits = (
                _inserted(file, start, hide, FIRST_RANK - 1),
                _inserted(file, end, restore, FIRST_RANK + _RANKS),
            )
            reason = f"HIP's headers have their own `{display(names[0])}`"
            yield Fix(reason, edits, pass_name="clashes")


def _includes(file: File, fixes: Sequence[Fix]) -> Iterator[_Lines]:
    source, context = file.source, file.context
    given = frozenset(context.given_macros)
    for edit in (edit for fix in fixes for edit in fix.edits):
        if edit.start == edit.end and edit.text.lstrip().startswith(b"#include "):
            yield _Lines(Span(edit.start, edit.start), given)
    for include in source.includes:
        header = (
            None
            if include.name in file.context.project_includes
            else file.catalog.header(display(include.name))
        )
        if header is None or file.platforms.nvidia_only(include.span.start):
            continue
        # A CUDA unit has the runtime ahead of its own macros.
        is_first = header.compat or file.context.languages != ("cuda",)
        runtime = header_words("runtime") if is_first else frozenset()
        words = runtime if header.library == "runtime" else runtime | header_words(header.library)
        yield _Lines(
            include.directive.span, given | words.intersection(_defined_before(file, include.span.start))
        )


def _defined_before(file: File, offset: int) -> Iterator[bytes]:
    source, context = file.source, file.context
    follows_others = not context.is_unit or any(
        each.name in context.project_includes and each.span.start < offset for each in source.includes
    )
    for name in context.defined_macros:
        own = [each.directive.span.start for each in source.macros if each.name == name]
        if min(own) < offset if own else follows_others:
            yield name


def _inserted(file: File, offset: int, lines: Iterable[bytes], rank: int) -> Edit:
    source = file.source
    is_line_start = offset == text_start(source.text) or source.text[offset - 1] in b"\r\n"
    text = b"".join(line + source.newline for line in lines)
    return Edit(offset, offset, text if is_line_start else source.newline + text, rank)
