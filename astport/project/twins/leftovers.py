"""Finds the CUDA names and headers that a HIP tree still uses."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence

from astport import codes
from astport.catalog import Catalog, Kind, Status, Symbol
from astport.model import Finding, Span, display
from astport.project.twins.functions import Function
from astport.project.twins.live import LiveSource
from astport.syntax import is_identifier

_INTRODUCERS = (b"struct", b"class", b"union", b"enum", b"namespace", b"using")
_BEFORE_A_USE = {*b"return else case new throw sizeof const volatile static extern inline typedef do".split()}


def leftovers(
    files: Mapping[LiveSource, Sequence[Function]], catalog: Catalog, renamed_headers: Mapping[str, str]
) -> Iterator[Finding]:
    """`renamed_headers` gives the twins of the CUDA tree's headers, by file name, where the name differs."""
    own = {function.name[-1] for functions in files.values() for function in functions}
    for source in files:
        own.update(_declared(source, catalog))
    own_headers = {source.path.name for source in files}
    for source in files:
        yield from _names(source, catalog, own)
        for include in source.includes:
            name = os.fsdecode(include.name)
            if include.span.start in source.dead or os.path.basename(name) in own_headers:
                continue
            if (symbol := catalog.header(name)) and symbol.status is not Status.SAME:
                yield _finding(source, include.span, symbol)
            elif twin := renamed_headers.get(os.path.basename(name)):
                message = f"`{name}` is a header of the CUDA tree."
                yield source.finding(codes.TWIN_CUDA_LEFT, include.span, name, message, f"Include `{twin}`.")


def _declared(source: LiveSource, catalog: Catalog) -> Iterator[bytes]:
    """The CUDA spellings that the project defines for itself, as shims do."""
    yield from (macro.name for macro in source.macros if macro.directive.span.start not in source.dead)
    code = source.code
    for token in code.find(*_INTRODUCERS):
        if code.words[token + 1] and code.words[token + 2] in (b"{", b":", b"="):
            yield code.words[token + 1]
    for token in code.find(b"typedef"):
        while code.words[token] not in (b";", b""):
            token = (code.partner(token) or token) + 1 if code.words[token] == b"{" else token + 1
        yield code.words[token - 1]
    for word in catalog.active_names & code.index.keys():
        # A variable: `int cudaDevice = 0;`.
        for token in code.index[word]:
            previous, following = code.words[token - 1], code.words[token + 1]
            is_typed = (
                is_identifier(previous) and previous not in _BEFORE_A_USE and previous not in _INTRODUCERS
            )
            if (is_typed and following in (b"=", b";", b",", b")", b"[")) or following == b"=":
                yield word


def _names(source: LiveSource, catalog: Catalog, own: set[bytes]) -> Iterator[Finding]:
    for token in source.find(*(catalog.active_names & source.index.keys()) - own):
        directive = source.directive_at(token)
        if source.starts[token] in source.dead or (directive and directive.keyword != b"define"):
            continue
        first = token
        while source.words[first - 1] == b"::" and is_identifier(source.words[first - 2]):
            first -= 2
        if source.words[first - 1] in (b".", b"->"):
            continue
        name = range(first, token + 1)
        symbol = catalog.get(display(b"".join(source.run(name))))
        if symbol and _is_cuda_only(symbol, before_scope=source.words[token + 1] == b"::"):
            yield _finding(source, source.span(name), symbol)


def _is_cuda_only(symbol: Symbol, before_scope: bool) -> bool:
    if symbol.kind is Kind.NAMESPACE:
        return before_scope and symbol.status is Status.RENAMED
    if "::" in symbol.name and symbol.status is Status.RENAMED:
        return False  # its namespace is reported
    # HIP may have a name that astport would wrap, such as a shuffle.
    return symbol.status in (Status.RENAMED, Status.UNSUPPORTED)


def _finding(source: LiveSource, span: Span, symbol: Symbol) -> Finding:
    advice = f"Use `{symbol.twin}`." if symbol.twin else symbol.advice
    return source.finding(codes.TWIN_CUDA_LEFT, span, symbol.name, f"`{symbol.name}` is CUDA's.", advice)
