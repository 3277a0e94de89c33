"""Turns `k<<<g, b>>>(args)` into `hipLaunchKernelGGL(k, g, b, 0, 0, args)`."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Edit, Fix, Span, codes, display, insert, replace, wrap
from astport.passes.base import Output, Pass, Settled
from astport.semantics.declarators import enclosing_namespaces, used_namespaces
from astport.semantics.launches import LaunchSite
from astport.semantics.view import View
from astport.text import Source
from astport.text.chevrons import joined_chevrons


def run(view: View) -> Iterator[Output]:
    source = view.source
    rewritten = {site.chevrons for site in view.rewritten_launches}
    for site in view.launches:
        yield from _lookup(view, site)
        if site.chevrons in rewritten:
            yield Fix("a kernel launch", tuple(_as_macro(view, site)), typed=bool(site.seen))
            yield from _shields(view, site)
        elif edits := joined_chevrons(source, site.chevrons):
            yield Fix("clang takes no spaces inside the chevrons", tuple(edits), typed=bool(site.seen))


def _lookup(view: View, site: LaunchSite) -> Iterator[Output]:
    """nvcc looks for a kernel in its arguments' namespaces too. clang does not."""
    source, callee = view.source, site.chevrons.callee
    name, span = source.words[callee.start], source.span(callee.start)
    if not site.is_out_of_sight and not any(each.may_need_adl for each in site.seen):
        return
    is_unqualified = source.words[callee.start + 1] != b"::"
    homes = [home for kernel, home in view.setting.kernels if kernel == name and is_unqualified]
    types = " ".join(argument.type.canonical for each in site.seen for argument in each.arguments)
    inside = b"::".join(enclosing_namespaces(source, callee.start)) + b"::"
    unseen = [
        home
        for home in homes
        if home and f"{display(home)}::" in types and not inside.startswith(home + b"::")
    ]
    if site.is_out_of_sight and len(homes) == 1:
        yield Fix(
            "clang does not find a kernel by its arguments",
            (insert(span.start, homes[0] + b"::"),),
            typed=False,
        )
        yield Settled(span)
    elif len(homes) > 1 and unseen and not set(unseen) <= set(used_namespaces(source)):
        message = (
            f"nvcc also considers `{display(unseen[0])}::{display(name)}` for this launch, and clang does not"
        )
        yield source.finding(codes.KERNEL_LOOKUP, span, display(name), message)


def _shields(view: View, site: LaunchSite) -> Iterator[Fix]:
    """Brackets around each value with a comma. Where `dim3(...)` is due anyway, that serves."""
    source = view.source
    for position, operand in enumerate(site.configuration):
        if source.words[operand.tokens.start] != b"{" and _has_bare_comma(source, operand.tokens):
            as_dim3 = position < 2 and view.options.dim3 == "explicit" and operand.is_no_dim3
            edits = wrap(source.span(operand.tokens), b"dim3(" if as_dim3 else b"(", b")", outer=not as_dim3)
            yield Fix("the macro would split this at its comma", edits, typed=bool(operand.seen))


def _as_macro(view: View, site: LaunchSite) -> Iterator[Edit]:
    source, chevrons = view.source, site.chevrons
    assert chevrons.call is not None
    callee = source.span(chevrons.callee)
    yield wrap(Span(callee.start, source.end(chevrons.call[-1])), b"hipLaunchKernelGGL(", b"")[0]
    if _may_expose_comma(view, chevrons.callee):
        yield from wrap(callee, b"HIP_KERNEL_NAME(", b")")
    yield _separator(source, range(chevrons.opening, chevrons.opening + 3), b",")

    for position, operand in enumerate(site.configuration):
        tokens = operand.tokens
        if source.words[tokens.start] == b"{":
            # The macro would make a statement expression of it.
            yield replace(source.span(tokens.start), b"dim3(" if position < 2 else b"(")
            yield replace(source.span(tokens[-1]), b")")

    omitted = b", 0" * (4 - len(site.configuration))
    closing = range(chevrons.closing, chevrons.call.start + 1)
    yield _separator(source, closing, omitted + b"," * bool(site.arguments), spaced=bool(site.arguments))


def _separator(source: Source, tokens: range, text: bytes, *, spaced: bool = True) -> Edit:
    """Puts text in place of punctuation. Line breaks and comments around it and inside it stay."""
    before, after = source.gaps[tokens.start], source.gaps[tokens.stop]
    inside = b"".join(source.gaps[token] for token in tokens[1:])
    start, end = source.span(tokens)
    if not before.strip(b" \t"):
        start -= len(before)
    elif not before.strip() and text.startswith(b","):
        # The comma reads better at the end of the line before.
        return Edit(start - len(before), end, text + before + inside.lstrip(b" \t"))
    if not after.strip(b" \t"):
        end += len(after)
    kept = inside if inside.strip(b" \t") else b" " * (spaced and not after.strip(b" \t"))
    return Edit(start, end, text + kept)


def _has_bare_comma(source: Source, tokens: range) -> bool:
    """Only round brackets hide a comma from the preprocessor."""
    depth = 0
    for word in source.run(tokens):
        depth += (word == b"(") - (word == b")")
        if word == b"," and depth == 0:
            return True
    return False


def _may_expose_comma(view: View, callee: range) -> bool:
    """A macro's arguments are expanded before they reach hipLaunchKernelGGL, commas and all."""
    source = view.source
    macro = source.macro_at(callee.start)
    parameters = (macro and macro.parameters) or ()
    is_supplied = source.words[callee.start] != b"(" and not set(parameters).isdisjoint(source.run(callee))
    return is_supplied or _has_bare_comma(source, callee)


PASS = Pass("launch", "Turns chevron launches into hipLaunchKernelGGL", run)
