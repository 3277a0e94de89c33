"""Finds the CUDA names and headers that a HIP tree still uses."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Set

from astport.model import Finding, Span, codes
from astport.target.catalog import Catalog, Kind, Status, Symbol
from astport.tree.nodes import NameUse, Role
from astport.twin_trees.live import LiveSource

_IN_CODE = (Role.USE, Role.QUALIFIER, Role.TAGGED, Role.DECLARED, Role.DEFINED)


class Leftovers:
    """Takes the HIP tree's files one at a time."""

    def __init__(self, catalog: Catalog, own_files: Set[str], file_twins: Mapping[str, str]) -> None:
        """Both `own_files` and `file_twins`, which leads from the CUDA tree to this one, hold base names."""
        self._catalog = catalog
        self._own_files = own_files
        self._file_twins = file_twins
        self._found: list[Finding] = []
        self._own_names: set[str] = set()  # CUDA spellings that the tree declares for itself, as shims do

    def add(self, source: LiveSource) -> None:
        self._found += self._includes(source)
        watched = self._catalog.active_names.intersection(source.index)
        uses = source.parse(watched, skips_bodies=False)[1].listed if watched else ()
        for use in uses:
            symbol = (
                self._catalog.get(use.name) if isinstance(use, NameUse) and use.role in _IN_CODE else None
            )
            if isinstance(use, NameUse) and symbol and _is_cuda_only(symbol, use.role):
                self._found.append(_finding(source, use.span, symbol))
                if use.role in (Role.DECLARED, Role.DEFINED):
                    self._own_names.add(symbol.name)

    def findings(self) -> Iterator[Finding]:
        return (finding for finding in self._found if finding.symbol not in self._own_names)

    def _includes(self, source: LiveSource) -> Iterator[Finding]:
        for include in source.includes:
            name = os.fsdecode(include.name)
            is_own = os.path.basename(name) in self._own_files
            if (is_own and not include.angled) or include.span.start in source.dead:
                continue
            if (symbol := self._catalog.header(name)) and symbol.hip_name != name:
                yield _finding(source, include.span, symbol)
            elif not is_own and (twin := self._file_twins.get(os.path.basename(name))):
                message = f"`{name}` is a header of the CUDA tree"
                yield source.finding(codes.TWIN_CUDA_LEFT, include.span, name, message, f"Include `{twin}`.")


def _is_cuda_only(symbol: Symbol, role: Role) -> bool:
    if symbol.kind is Kind.NAMESPACE:
        return role is Role.QUALIFIER and symbol.status is Status.RENAMED
    if symbol.status is Status.COMPAT:
        # Shuffles and other device functions go by the same names in HIP, whatever astport would do.
        return symbol.name.startswith(("cu", "nv", "__nv")) and "::" not in symbol.name
    if "::" in symbol.name and symbol.status is Status.RENAMED:
        return False  # its namespace is reported
    return symbol.status is not Status.SAME


def _finding(source: LiveSource, span: Span, symbol: Symbol) -> Finding:
    advice = f"Use `{symbol.hip_name}`." if symbol.hip_name else symbol.advice
    return source.finding(codes.TWIN_CUDA_LEFT, span, symbol.name, f"`{symbol.name}` is CUDA's", advice)
