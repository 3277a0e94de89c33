"""Spells out the conversions that a launch's arguments undergo."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator

from astport.model import Fix, display, wrap
from astport.passes.base import Pass
from astport.semantics.launches import LaunchSite, Operand
from astport.semantics.twins import translated
from astport.semantics.view import View
from astport.text.facts import Argument, Category, Type

_QUALIFIERS = re.compile(r"\b(const|volatile|__restrict(__)?)\b|\s")
_UNCONVERTED = (Category.DEPENDENT, Category.FUNCTION, Category.REFERENCE, Category.OTHER)


def run(view: View) -> Iterator[Fix]:
    for site in view.rewritten_launches:
        if all(each.casts_are_safe for each in site.seen):
            for operand in site.arguments:
                yield from _cast(view, site, operand)


def _cast(view: View, site: LaunchSite, operand: Operand) -> Iterator[Fix]:
    source = view.source
    if (
        not operand.seen
        or source.words[operand.tokens.start] == b"{"
        or not all(map(_converts, operand.seen))
    ):
        return
    # Text that several expansions or units share takes a cast only if it suits them all.
    spellings = {_spelling(view, site, argument) for argument in operand.seen}
    spelling = spellings.pop()
    if spellings or not spelling or _is_supplied(view, site):
        return
    text = display(source.spelling(operand.tokens))
    reason = f"`{text}` is `{operand.seen[0].type.spelling}`; the kernel's parameter is `{spelling}`"
    yield Fix(
        reason, wrap(source.span(operand.tokens), f"static_cast<{spelling}>(".encode(), b")", outer=True)
    )


def _is_supplied(view: View, site: LaunchSite) -> bool:
    """Whether a macro's user picks the kernel, as a use that is switched off may do differently."""
    macro = view.source.macro_at(site.chevrons.opening)
    return bool(macro and set(macro.parameters or ()) & set(view.source.run(site.chevrons.callee)))


def _converts(argument: Argument) -> bool:
    given, wanted = argument.type, argument.parameter
    if wanted is None or given.category in _UNCONVERTED or wanted.category in _UNCONVERTED:
        return False
    if _bare(given) == _bare(wanted):
        return False
    if given.category is Category.ARRAY:
        return _bare(wanted) == "void*"
    return not (argument.literal and _fits(argument.literal, wanted))


def _bare(kind: Type) -> str:
    return _QUALIFIERS.sub("", kind.canonical)


def _fits(literal: str, wanted: Type) -> bool:
    value = int(literal) if literal.lstrip("-").isdigit() else float(literal)
    if wanted.category is Category.FLOATING:
        if wanted.size > 4:
            return float(value) == value
        return abs(value) < 2.0**127 and bool(struct.unpack("f", struct.pack("f", value))[0] == value)
    if wanted.category is Category.INTEGER:
        bits = 1 if wanted.canonical == "bool" else 8 * wanted.size
        lowest = 0 if wanted.canonical.startswith(("unsigned", "bool")) else -(1 << (bits - 1))
        return lowest <= value < lowest + (1 << bits) and value == int(value)
    return wanted.category is Category.POINTER


def _spelling(view: View, site: LaunchSite, argument: Argument) -> str | None:
    """A template argument is repeated as it is written, since other flags may change its meaning."""
    source, callee = view.source, site.chevrons.callee
    openings = [token for token in callee if source.words[token] == b"<"]
    opening = next((token for token in openings if source.closing_angle(token) == callee[-1]), None)
    written = source.split(range(opening + 1, callee[-1])) if opening else []
    if 0 <= argument.template_index < len(written):
        tokens = written[argument.template_index]
        text = source.spelling(tokens)
        if not text.isascii() or any(gap.strip(b" ") for gap in source.gaps[tokens.start + 1 : tokens.stop]):
            return None
        renamed = view.profile.renamed(text.decode())
        return translated(view.catalog, renamed) if any(token in view.use_at for token in tokens) else renamed
    # A type that comes of the template's arguments in some other way has no spelling that always holds.
    if argument.template_index >= 0:
        return None
    return translated(view.catalog, view.profile.renamed(argument.cast))


PASS = Pass("casts", "Adds static_cast where a launch converts an argument", run)
