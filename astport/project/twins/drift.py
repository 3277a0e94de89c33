"""Reads both trees, and reports their files and functions that are out of step."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from astport import codes
from astport.compdb import is_excluded
from astport.compdb.command import HEADER_SUFFIXES, SOURCE_SUFFIXES
from astport.errors import InputError
from astport.model import Finding, Severity, Span, display
from astport.options import Options
from astport.port_plan import COMPAT_FOLDER
from astport.project.target import load_catalog
from astport.project.twins.functions import Function, functions
from astport.project.twins.leftovers import leftover_includes, leftover_names
from astport.project.twins.live import LiveSource, Vendor
from astport.project.twins.pairing import Pairing, pair
from astport.project.twins.signatures import Signature, Signatures


class Drift(NamedTuple):
    root: Path  # the nearest folder that holds both trees
    files: tuple[Path, ...]
    pairs: int
    findings: tuple[Finding, ...]


def compare(cuda_folder: Path, hip_folder: Path, options: Options) -> Drift:
    cuda_folder, hip_folder = cuda_folder.resolve(), hip_folder.resolve()
    if cuda_folder == hip_folder:
        raise InputError("CUDA_DIR and HIP_DIR are the same folder")
    root = Path(os.path.commonpath([cuda_folder, hip_folder]))
    cuda = _read_tree(cuda_folder, hip_folder, root, options.exclude, "nvidia")
    hip = _read_tree(hip_folder, cuda_folder, root, options.exclude, "amd")
    if not cuda:
        raise InputError(f"{cuda_folder} holds no CUDA, C or C++ file")
    pairing = pair(list(cuda), list(hip))
    catalog = load_catalog(options)
    header_twins = {
        file.name: twin.name for file, twin in pairing.twins.items() if file.suffix in HEADER_SUFFIXES
    }
    twins = {cuda[file]: hip[twin] for file, twin in pairing.twins.items()}
    findings = [
        *_file_drift(pairing, cuda, hip),
        *leftover_names(hip.values(), catalog),
        *leftover_includes(hip.values(), catalog, header_twins),
        *_FunctionDrift(Signatures(catalog), root).findings(twins),
    ]
    findings.sort(key=lambda finding: (finding.path, finding.span))
    files = tuple(source.path for source in (*cuda.values(), *hip.values()))
    return Drift(root, files, len(twins), tuple(findings))


def _read_tree(
    top: Path, other: Path, root: Path, exclude: Sequence[str], vendor: Vendor
) -> dict[Path, LiveSource]:
    """The sources and headers below a folder, by their paths from it. The other tree may lie inside."""
    if not top.is_dir():
        raise InputError(f"{top} is not a folder")
    tree = {}
    for folder, folders, names in os.walk(top):
        folders[:] = [
            name
            for name in sorted(folders)
            if name[0] != "." and name not in (COMPAT_FOLDER, "CMakeFiles") and Path(folder, name) != other
        ]
        for path in (Path(folder, name) for name in sorted(names) if name[0] != "."):
            is_code = path.suffix in SOURCE_SUFFIXES or path.suffix in HEADER_SUFFIXES
            if (
                is_code
                and path.is_file()
                and not any(is_excluded(path, base, exclude) for base in (top, root))
            ):
                try:
                    tree[path.relative_to(top)] = LiveSource(path, path.read_bytes(), vendor)
                except OSError as error:
                    raise InputError(f"cannot read {path}: {error.strerror}") from None
    return tree


def _file_drift(
    pairing: Pairing, cuda: Mapping[Path, LiveSource], hip: Mapping[Path, LiveSource]
) -> Iterator[Finding]:
    top = Span(0, 0)
    for file in pairing.missing:
        yield cuda[file].finding(codes.TWIN_MISSING, top, str(file), f"`{file}` has no HIP twin.")
    for file in pairing.orphans:
        yield hip[file].finding(codes.TWIN_ORPHAN, top, str(file), f"`{file}` has no CUDA twin.")
    for file, original in pairing.duplicates.items():
        message = f"`{file}` and `{pairing.twins[original]}` both stand for the CUDA tree's `{original}`."
        yield hip[file].finding(codes.TWIN_DUPLICATE, top, str(file), message)


class _Entry(NamedTuple):
    source: LiveSource
    function: Function
    name: str
    signature: Signature

    @property
    def symbol(self) -> str:
        return display(b"::".join(self.function.name))

    @property
    def noun(self) -> str:
        return "kernel" if b"__global__" in self.signature.space else "function"


class _FunctionDrift:
    def __init__(self, signatures: Signatures, root: Path) -> None:
        self._signatures = signatures
        self._root = root

    def findings(self, twins: Mapping[LiveSource, LiveSource]) -> Iterator[Finding]:
        missing: list[_Entry] = []
        extra: list[_Entry] = []
        for cuda, hip in twins.items():
            wanted, present = (self._entries(cuda), self._entries(hip))
            for name in dict.fromkeys([*wanted, *present]):
                lacking, spare = (
                    _unmatched(wanted[name], present[name]),
                    _unmatched(present[name], wanted[name]),
                )
                for entry in lacking:
                    rivals = [
                        other for other in spare if other.function.is_defined >= entry.function.is_defined
                    ]
                    if rival := max(rivals, key=lambda other: _likeness(entry, other), default=None):
                        spare.remove(rival)
                        yield self._differs(entry, rival)
                    else:
                        missing.append(entry)
                extra += spare
        # A function that only moved to another file is on both lists.
        for entry in _unmatched(missing, extra):
            yield self._alone(entry, codes.TWIN_FUNCTION_MISSING, twins[entry.source], Severity.REVIEW)
        originals = {hip: cuda for cuda, hip in twins.items()}
        for entry in _unmatched(extra, missing):
            yield self._alone(entry, codes.TWIN_FUNCTION_EXTRA, originals[entry.source], Severity.NOTE)

    def _entries(self, source: LiveSource) -> defaultdict[str, list[_Entry]]:
        """By name. A definition stands for its prototypes."""
        entries: dict[tuple[str, Signature], _Entry] = {}
        for function in sorted(functions(source.code), key=lambda function: not function.is_defined):
            key = self._signatures.name(function), self._signatures.of(source.code, function)
            entries.setdefault(key, _Entry(source, function, *key))
        by_name = defaultdict(list)
        for entry in entries.values():
            by_name[entry.name].append(entry)
        return by_name

    def _differs(self, cuda: _Entry, hip: _Entry) -> Finding:
        expected, found = (
            self._signatures.written(entry.source.code, entry.function) for entry in (cuda, hip)
        )
        place = f"{cuda.source.path.relative_to(self._root)}:{cuda.source.line_of(cuda.function.span.start)}"
        message = f"This is `{found}`, but {place} translates to `{expected}`."
        return hip.source.finding(codes.TWIN_SIGNATURE, hip.function.span, hip.symbol, message)

    def _alone(self, entry: _Entry, code: codes.Code, twin: LiveSource, if_internal: Severity) -> Finding:
        verb = "define" if entry.function.is_defined else "declare"
        message = f"{twin.path.relative_to(self._root)} does not {verb} the {entry.noun} `{entry.symbol}`."
        is_helper = entry.function.is_internal and entry.noun == "function"
        severity = if_internal if is_helper else None
        return entry.source.finding(code, entry.function.span, entry.symbol, message, severity=severity)


def _unmatched(entries: Sequence[_Entry], others: Sequence[_Entry]) -> list[_Entry]:
    """The entries that the others lack. A definition makes up for a prototype, but not the reverse."""
    offered = {
        (other.name, other.signature, is_defined)
        for other in others
        for is_defined in (False, other.function.is_defined)
    }
    return [
        entry for entry in entries if (entry.name, entry.signature, entry.function.is_defined) not in offered
    ]


def _likeness(first: _Entry, second: _Entry) -> int:
    pairs = zip(first.signature.parameters, second.signature.parameters, strict=False)
    return sum(left == right for left, right in pairs)
