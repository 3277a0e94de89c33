"""Finds the CUDA names and headers that a HIP tree still uses."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from astport import codes
from astport.catalog import Catalog, Kind, Status, Symbol
from astport.model import Finding, Span, display
from astport.project.twins.live import LiveSource
from astport.semantics.declarators import declares
from astport.semantics.uses import qualified_run


class _Mention(NamedTuple):
    source: LiveSource
    tokens: range
    symbol: Symbol


def leftover_names(files: Collection[LiveSource], catalog: Catalog) -> Iterator[Finding]:
    mentions = [mention for source in files for mention in _mentions(source, catalog)]
    # A CUDA spelling that the tree declares for itself, as a shim does, is its own.
    own = {symbol.name for source, tokens, symbol in mentions if declares(source, tokens[-1], symbol.kind)}
    own.update(
        display(macro.name)
        for source in files
        for macro in source.macros
        if macro.directive.span.start not in source.dead
    )
    for source, tokens, symbol in mentions:
        if symbol.name not in own:
            yield _finding(source, source.span(tokens), symbol)


def _mentions(source: LiveSource, catalog: Catalog) -> Iterator[_Mention]:
    for token in source.find(*catalog.active_names & source.index.keys()):
        directive = source.directive_at(token)
        if source.starts[token] in source.dead or (directive and directive.keyword != b"define"):
            continue
        name = qualified_run(source, token)
        symbol = catalog.get(display(b"".join(source.run(name))))
        is_member = source.before(name.start) in (b".", b"->")
        if symbol and not is_member and _is_cuda_only(symbol, source.after(token)):
            yield _Mention(source, name, symbol)


def _is_cuda_only(symbol: Symbol, following: bytes) -> bool:
    if symbol.kind is Kind.NAMESPACE:
        return following == b"::" and symbol.status is Status.RENAMED
    if symbol.status is Status.COMPAT:
        # Shuffles and other device functions go by the same names in HIP, whatever astport would do.
        return symbol.name.startswith(("cu", "nv", "__nv")) and "::" not in symbol.name
    if "::" in symbol.name and symbol.status is Status.RENAMED:
        return False  # its namespace is reported
    return symbol.status is not Status.SAME


def leftover_includes(
    files: Collection[LiveSource], catalog: Catalog, header_twins: Mapping[str, str]
) -> Iterator[Finding]:
    """`header_twins` leads from the file name of each of the CUDA tree's headers to its twin's."""
    own = {source.path.name for source in files}
    for source in files:
        for include in source.includes:
            name = os.fsdecode(include.name)
            is_own = os.path.basename(name) in own and not include.angled
            if is_own or include.span.start in source.dead:
                continue
            if (symbol := catalog.header(name)) and symbol.twin != name:
                yield _finding(source, include.span, symbol)
            elif (twin := header_twins.get(os.path.basename(name))) and os.path.basename(name) not in own:
                message = f"`{name}` is a header of the CUDA tree."
                yield source.finding(codes.TWIN_CUDA_LEFT, include.span, name, message, f"Include `{twin}`.")


def _finding(source: LiveSource, span: Span, symbol: Symbol) -> Finding:
    advice = f"Use `{symbol.twin}`." if symbol.twin else symbol.advice
    return source.finding(codes.TWIN_CUDA_LEFT, span, symbol.name, f"`{symbol.name}` is CUDA's.", advice)
