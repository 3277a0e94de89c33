"""Repairs the `__shared__` variables that clang rejects. nvcc runs no constructor or destructor for them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from astport.model import Edit, Fix, Span, insert, replace
from astport.passes.base import Claim, Output
from astport.passes.file import File
from astport.target.catalog.spelling import translated
from astport.tree.nodes import Block, ClangError, Function, NameUse, Role, Variable, descendants

_OF_THE_TYPE = (b"const", b"volatile", b"typename")
_WRAPPER = b"astport::uninitialized<"


def drop_extern(file: File, error: ClangError) -> Iterator[Output]:
    variable = next((each for each in file.tree.all_written(Variable) if each.span.holds(error.at)), None)
    if variable and (span := variable.specifiers.get(b"extern")) and file.text(span) == b"extern":
        edit = file.source.removal(file.source.token_at(span.start))
        yield Fix("nvcc takes `extern __shared__` with a size as a definition", (edit,))


def skip_constructor(file: File, error: ClangError) -> Iterator[Output]:
    """`__shared__ T a[4];` becomes a reference into storage whose constructor does nothing."""
    variable = file.tree.written(Variable, error.at)
    if variable is None or b"extern" in variable.specifiers or b"__shared__" not in variable.specifiers:
        return
    parent = file.tree.parent(variable)
    siblings = () if variable.is_alone or not isinstance(parent, Block) else parent.children
    declared = [each for each in siblings if isinstance(each, Variable)] or [variable]
    if not any(each.children for each in declared):
        yield Fix(
            "nvcc runs no constructor for a `__shared__` variable",
            (*_through_storage(file, declared), *_uses_in_lambdas(file, declared)),
            ("memory/uninitialized.h",),
        )
        yield from (Claim(file.word_span(each.at), only_errors=True) for each in declared)


def _through_storage(file: File, declared: Sequence[Variable]) -> Iterator[Edit]:
    """The specifiers stay with the storage, and the qualifiers go with the type."""
    source, first = file.source, declared[0]
    spans = sorted({span for span in first.specifiers.values() if span.start < first.at})
    qualifiers = [span for span in spans if file.text(span) in _OF_THE_TYPE]
    specifiers = [span for span in spans if span not in qualifiers]
    start = min((first.type_start, *(span.start for span in qualifiers)))
    late = [span for span in specifiers if span.start > start]
    yield from (source.removal(source.within(span)) for span in late)
    yield insert(start, _joined(file, late) + _WRAPPER)

    tokens = source.within(Span(start, first.at))
    while source.words[tokens[-1]] in (b"*", b"("):
        tokens = tokens[:-1]
    words = (
        source.words[token] for token in tokens if not any(span.holds(source.starts[token]) for span in late)
    )
    element = b" ".join(words).replace(b" :: ", b"::").decode("latin-1")
    again = (
        b"; "
        + _joined(file, specifiers)
        + _WRAPPER
        + (translated(file.catalog, element) or element).encode("latin-1")
    )
    linkage = b"static " if first.declaration and first.declaration.is_global else b""
    for each in declared:
        word, token = each.name.encode("latin-1"), source.token_at(each.at)
        is_late = any(span.end == source.end(token - 1) for span in late)
        yield Edit(each.at if is_late else source.end(token - 1), each.name_span.end, b"")
        reference = b"> %s_storage; %sconstexpr auto& %s = %s_storage.value" % (word, linkage, word, word)
        yield insert(each.span.end, reference)
        if each is not declared[-1]:
            comma = source.span(source.token_at(each.span.end))
            yield Edit(comma.start, comma.end, again)


def _uses_in_lambdas(file: File, declared: Sequence[Variable]) -> Iterator[Edit]:
    """Through the reference, a lambda that captures by value would see a const object."""
    function = next((each for each in file.tree.ancestors(declared[0]) if isinstance(each, Function)), None)
    lambdas = (each for each in descendants(function, Function) if each is not function) if function else ()
    uses = {use.at: use for each in lambdas for use in descendants(each, NameUse) if use.role is Role.USE}
    for use in uses.values():
        if any(use.declaration is each.declaration for each in declared):
            yield replace(use.span, file.text(use.span) + b"_storage.value")


def _joined(file: File, spans: Sequence[Span]) -> bytes:
    return b"".join(file.text(span) + b" " for span in spans)
