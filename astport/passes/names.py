"""Renames CUDA's functions, types, constants, fields and namespaces to their twins."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from astport.model import Finding, Fix, Span, codes, replace
from astport.passes.base import Output, Pass
from astport.semantics.collisions import own_extents
from astport.semantics.twins import needs_of
from astport.semantics.uses import Use
from astport.semantics.view import View
from astport.target.catalog import Kind, Status
from astport.text.facts import Origin, Reference
from astport.text.regions import Regions

_CONDITIONS = (b"if", b"elif", b"ifdef", b"ifndef", b"elifdef", b"elifndef", b"undef")


def run(view: View) -> Iterator[Output]:
    shims = _shims(view)
    hiding = cache(lambda twin: own_extents(view, twin.encode()))
    taken = range(0)
    # From the right, so that a member whose twin lives elsewhere takes its qualifiers with it.
    for use in reversed(view.uses):
        if use.token in taken or use.symbol.kind is Kind.GUARD or view.source.starts[use.token] in shims:
            continue
        if _is_meant_for_hip(view, use):
            continue
        if use.symbol.status is Status.UNSUPPORTED:
            taken = use.written
            yield from _unsupported(view, use)
        elif use.is_mixed and use.symbol.status is Status.RENAMED:
            message = f"`{use.symbol.name}` is CUDA's here in some uses, and the project's own in others"
            yield view.source.finding(
                codes.MIXED_MEANING, view.source.span(use.token), use.symbol.name, message
            )
        else:
            tokens, text = _new_spelling(view, use)
            taken = tokens
            if _is_looked_up_here(view, use) and any(use.token in extent for extent in hiding(text)):
                text = f"::{text}"
            yield from _rename(view, use, tokens, text)


def _is_looked_up_here(view: View, use: Use) -> bool:
    """Whether a local or a member with the twin's name would take this use."""
    return (
        use.symbol.status is Status.RENAMED
        and use.symbol.kind in (Kind.FUNCTION, Kind.ENUMERATOR, Kind.TYPE)
        and "::" not in use.symbol.name
        and view.source.before(use.token) != b"::"
        and "c" not in view.setting.languages
    )


def _is_meant_for_hip(view: View, use: Use) -> bool:
    """An intrinsic in a HIP path is HIP's of that name. A HIP build's conditions are right as they are."""
    symbol = use.symbol
    if view.setting.is_built_as_hip and _is_macro_name(view, use.token):
        return symbol.status is not Status.RENAMED
    is_intrinsic = symbol.kind is Kind.FUNCTION and symbol.name.startswith("__")
    return bool(is_intrinsic and symbol.compat and view.platforms.amd_only(view.source.starts[use.token]))


def _new_spelling(view: View, use: Use) -> tuple[range, str]:
    """Only the last component changes if the qualifiers, once renamed themselves, lead to the twin."""
    symbol = use.symbol
    assert symbol.twin is not None
    scope = symbol.name.rpartition("::")[0]
    twin_scope, _, last = symbol.twin.rpartition("::")
    renamed_scope = view.catalog.get(scope) if scope else None
    if symbol.kind is Kind.FIELD or twin_scope == ((renamed_scope and renamed_scope.twin) or scope):
        return range(use.token, use.token + 1), last
    return use.written, symbol.twin


def _rename(view: View, use: Use, tokens: range, text: str) -> Iterator[Output]:
    source, symbol = view.source, use.symbol
    needs = needs_of(symbol)
    if source.run(tokens) == [text.encode()] or symbol.status is Status.SAME:
        if needs:
            yield Fix(f"`{symbol.name}` needs a header under HIP", (), needs, use.typed)
        return
    if "::" in text and _is_macro_name(view, use.token):
        return  # a qualified name cannot be defined or tested
    span = source.span(tokens)
    if "::" in text and view.setting.languages == ("c",) and not source.branch_at(span.start):
        message = f"`{symbol.name}` has no twin in ROCm {view.catalog.rocm}, and astport's is for C++"
        yield source.finding(codes.HIP_UNSUPPORTED, span, symbol.name, message, "Compile this file as C++.")
        return
    yield Fix(f"`{symbol.name}` is `{symbol.twin}` in HIP", (replace(span, text.encode()),), needs, use.typed)
    if use.is_mixed:
        message = f"the project overloads `{symbol.name}`; this call now goes to `{symbol.twin}` alone"
        yield source.finding(codes.OWN_OVERLOAD, span, symbol.name, message)


def _unsupported(view: View, use: Use) -> Iterator[Finding]:
    source, symbol = view.source, use.symbol
    span = source.span(use.written)
    if symbol.kind is Kind.NAMESPACE and source.after(use.token) != b";":
        member = view.facts.at(Reference, source.starts[min(use.token + 2, len(source.starts) - 1)])
        if source.after(use.token) != b"::" or not any(each.origin is Origin.TOOLKIT for each in member):
            return  # a project may put its own things in a namespace of that name
    if not _is_macro_name(view, use.token):
        message = f"`{symbol.name}` has no twin in ROCm {view.catalog.rocm}"
        yield source.finding(codes.HIP_UNSUPPORTED, span, symbol.name, message, symbol.advice)
    elif source.before(use.token) not in (b"define", b"defined", b"(", *_CONDITIONS[2:]):
        message = f"HIP does not define `{symbol.name}`, so this condition reads it as 0"
        yield source.finding(codes.VERSION_TEST, span, symbol.name, message, symbol.advice)


def _is_macro_name(view: View, token: int) -> bool:
    """Whether the preprocessor alone reads this token."""
    directive = view.source.directive_at(token)
    return directive is not None and (directive.keyword in _CONDITIONS or token == directive.operands.start)


def _shims(view: View) -> Regions:
    """A macro with a CUDA name in a HIP path, or that stands for a HIP name, is the project's own port."""
    source = view.source
    spans: list[Span] = []
    for macro in source.macros:
        if macro.directive.operands.start in view.use_at:
            is_hip = any(
                word.lower().startswith((b"hip", b"roc", b"__hip")) for word in source.run(macro.body)
            )
            if is_hip or view.platforms.amd_only(macro.directive.span.start):
                spans.append(macro.directive.span)
    for token in source.find(b"typedef", b"using"):
        words = source.words[token : token + 8]
        words = words[: words.index(b";")] if b";" in words else []
        if any(word.lower().startswith((b"hip", b"__hip")) for word in words):
            spans.append(source.span(range(token, token + len(words))))
    return Regions(spans)


PASS = Pass("names", "Renames CUDA's names to their HIP twins", run, is_general=True)
