"""Finds the functions and kernels that twin files do not share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from astport.model import Finding, Severity, Span, codes, display
from astport.target.catalog import Catalog
from astport.text.source import Lines
from astport.tree.nodes import GLOBAL
from astport.twin_trees.live import LiveSource
from astport.twin_trees.pairing import neutral
from astport.twin_trees.signatures import Signature, Signatures


class _Entry(NamedTuple):
    name: str  # the same for a function and its twin, which may have `hip` for `cuda` in its name
    signature: Signature
    is_defined: bool
    is_internal: bool
    symbol: str
    written: str
    lines: Lines
    span: Span
    twin_file: Path

    @property
    def is_kernel(self) -> bool:
        return GLOBAL in self.signature.spaces


class FunctionDrift:
    """Takes one pair of files at a time, and keeps none of their tokens."""

    def __init__(self, catalog: Catalog, root: Path) -> None:
        self._signatures = Signatures(catalog)
        self._root = root
        self._changed: list[tuple[_Entry, _Entry]] = []
        self._missing: list[_Entry] = []
        self._extra: list[_Entry] = []

    def add(self, cuda: LiveSource, hip: LiveSource) -> None:
        wanted, present = self._entries(cuda, hip.path), self._entries(hip, cuda.path)
        for name in dict.fromkeys([*wanted, *present]):
            spare = _unmatched(present[name], wanted[name])
            for entry in _unmatched(wanted[name], present[name]):
                rivals = [other for other in spare if other.is_defined or not entry.is_defined]
                if rival := max(rivals, key=lambda other: _likeness(entry, other), default=None):
                    spare.remove(rival)
                    self._changed.append((entry, rival))
                else:
                    self._missing.append(entry)
            self._extra += spare

    def findings(self) -> Iterator[Finding]:
        for cuda, hip in self._changed:
            place = f"{cuda.lines.path.relative_to(self._root)}:{cuda.lines.line_of(cuda.span.start)}"
            message = f"this is `{hip.written}`, but {place} translates to `{cuda.written}`"
            yield hip.lines.finding(codes.TWIN_SIGNATURE, hip.span, hip.symbol, message)
        # A function that only moved to another file is on both lists.
        for entry in _unmatched(self._missing, self._extra):
            yield self._alone(entry, codes.TWIN_FUNCTION_MISSING, if_helper=Severity.REVIEW)
        for entry in _unmatched(self._extra, self._missing):
            yield self._alone(entry, codes.TWIN_FUNCTION_EXTRA, if_helper=Severity.NOTE)

    def _entries(self, source: LiveSource, twin_file: Path) -> defaultdict[str, list[_Entry]]:
        """By name. A definition stands for its prototypes."""
        lines = Lines(source.path, source.text)
        entries: dict[tuple[str, Signature], _Entry] = {}
        code, functions = source.functions()
        for function in sorted(functions, key=lambda function: not function.body):
            symbol = display(function.name.encode("latin-1"))
            entry = _Entry(
                name=neutral(symbol),
                signature=self._signatures.of(function),
                is_defined=function.body is not None,
                is_internal=function.context.is_internal
                or (b"static" in function.specifiers and not function.is_member),
                symbol=symbol,
                written=self._signatures.written(code, function),
                lines=lines,
                span=function.name_span,
                twin_file=twin_file,
            )
            entries.setdefault((entry.name, entry.signature), entry)
        by_name = defaultdict(list)
        for entry in entries.values():
            by_name[entry.name].append(entry)
        return by_name

    def _alone(self, entry: _Entry, code: codes.Code, if_helper: Severity) -> Finding:
        verb = "define" if entry.is_defined else "declare"
        noun = "kernel" if entry.is_kernel else "function"
        message = f"{entry.twin_file.relative_to(self._root)} does not {verb} the {noun} `{entry.symbol}`"
        severity = if_helper if entry.is_internal and not entry.is_kernel else None
        return entry.lines.finding(code, entry.span, entry.symbol, message, severity=severity)


def _unmatched(entries: Sequence[_Entry], others: Sequence[_Entry]) -> list[_Entry]:
    """The entries that the others lack. A definition makes up for a prototype, but not the reverse."""
    offered = {(other.name, other.signature, other.is_defined) for other in others}
    offered |= {(other.name, other.signature, False) for other in others}
    return [entry for entry in entries if (entry.name, entry.signature, entry.is_defined) not in offered]


def _likeness(first: _Entry, second: _Entry) -> int:
    pairs = zip(first.signature.parameters, second.signature.parameters, strict=False)
    return sum(left == right for left, right in pairs)
