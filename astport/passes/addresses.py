"""Keeps integer arithmetic working on handles, such as CUdeviceptr, that are pointers in HIP."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Fix, Span, codes, wrap
from astport.passes.base import Output, Pass
from astport.semantics.view import View
from astport.text.facts import Conversion

_INTEGER = "unsigned long long"


def run(view: View) -> Iterator[Output]:
    source = view.source
    for conversion in view.facts.all(Conversion):
        handle = view.catalog.get(conversion.handle)
        span = Span(conversion.offset, conversion.end)
        if handle is None or not handle.twin_declaration:
            continue  # the user's mappings gave it another twin
        reason = f"`{handle.name}` is an integer, but `{handle.twin}` is a pointer"
        is_c = "c" in view.setting.languages
        if conversion.to == "hidden" or not _is_whole(view, span):
            message = f"{reason}, and a macro hides where it needs a cast"
            advice = "Write the arithmetic outside the macro, or make the macro a function."
            yield source.finding(codes.SIGNATURE_DIFFERS, span, handle.name, message, advice)
        elif conversion.to == "in place":
            if not is_c:  # C compilers do arithmetic on void*
                yield Fix(reason, wrap(span, b"astport::in_place(", b")"), ("runtime/pointer_arithmetic.h",))
        else:
            target = {"handle": handle.twin, "pointer": f"{handle.twin}*"}.get(conversion.to, _INTEGER)
            cast = f"({target})(" if is_c else f"reinterpret_cast<{target}>("
            yield Fix(reason, wrap(span, cast.encode(), b")", outer=conversion.to == "handle"))


def _is_whole(view: View, span: Span) -> bool:
    """An expression that starts in a macro's argument and ends in its body has no text of its own."""
    source = view.source
    tokens = source.within(span)
    outside = [source.words[token] for token in source.top_level(tokens)]
    closed = all(
        (source.partner(token) or token) in tokens for token in tokens if source.words[token] == b"("
    )
    return bool(tokens) and closed and b")" not in outside


PASS = Pass("addresses", "Adds casts where CUdeviceptr and its kin are used as integers", run)
