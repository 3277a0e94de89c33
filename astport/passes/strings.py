"""Strings are data and stay. This reports the ones that a loader or a compiler will read as CUDA."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from astport.model import Finding, Severity, Span, codes
from astport.passes.base import Pass
from astport.semantics.view import View
from astport.target.catalog import Kind, Status
from astport.text import Source, is_identifier, is_string

_LOADERS = (
    b"dlsym", b"dlvsym", b"dlopen", b"GetProcAddress", b"LoadLibrary", b"LoadLibraryA",
    b"cuGetProcAddress", b"cudaGetDriverEntryPoint",
)  # fmt: skip
_COMPILERS = (
    b"nvrtcCreateProgram",
    b"nvrtcCompileProgram",
    b"cuModuleLoad",
    b"cuModuleLoadData",
    b"cuModuleLoadDataEx",
)
_WORD = re.compile(rb"(?:\\[nt])?([A-Za-z_][\w.]*\w)")
_LIBRARY = re.compile(
    rb"(lib)?(cuda|nvcuda|cublas|cufft|curand|cusparse|cusolver|cudnn|nvrtc|nccl|nvidia)\w*\.(so|dll)[\w.]*"
)
_SUSPECT = re.compile(rb"[\w.]+\.(ptx|cubin|fatbin)|(sm|compute)_\d+|__CUDA_ARCH__|warpSize")
_LONGEST_TRAIL = 3


def run(view: View) -> Iterator[Finding]:
    source = view.source
    takers = {*_LOADERS, *_COMPILERS}
    takers |= view.macros.holding(*takers) | _wrappers(view, takers)
    calls = ((token, source.closing_parenthesis(token + 1)) for token in source.find(*takers))
    arguments = [range(token + 2, closing) for token, closing in calls if closing]
    for token in sorted(_strings_in(source, arguments)):
        reported = set()
        for found in _WORD.finditer(source.words[token]):
            name = found[1].decode()
            if name not in reported and (verdict := _judge(view, found[1])):
                reported.add(name)
                span = Span(*(source.starts[token] + edge for edge in found.span(1)))
                message = f"this string names `{name}`, and is loaded or compiled at run time"
                yield source.finding(codes.CUDA_IN_STRING, span, name, message, *verdict)


def _judge(view: View, word: bytes) -> tuple[str, Severity] | None:
    """The advice and severity for a word that is CUDA's. A build may put another file behind a name."""
    name = word.decode()
    if _LIBRARY.fullmatch(word):
        return "", Severity.BLOCKER
    if _SUSPECT.fullmatch(word) or view.catalog.header(name):
        return "", Severity.REVIEW
    symbol = view.catalog.get(name) or view.catalog.get(name.removesuffix("_v2"))
    if symbol is None or symbol.status is Status.SAME or symbol.kind is Kind.NAMESPACE:
        return None
    advice = f"The AMD build needs `{symbol.twin}` here." if symbol.status is Status.RENAMED else ""
    return advice, Severity.BLOCKER if symbol.compat is None else Severity.REVIEW


def _wrappers(view: View, takers: set[bytes]) -> set[bytes]:
    """The file's functions that pass on to a loader or a compiler, such as `load_symbol(name)`."""
    source = view.source
    found = set()
    for call in source.find(*takers):
        scope = source.scope_at(call)
        while scope:
            closing = scope.start - 1 - (source.words[scope.start - 1] == b"const")
            opening = source.partner(closing) if source.words[closing] == b")" else None
            if opening and {b"char", b"string", b"string_view"} & set(source.words[opening:closing]):
                found.add(source.words[opening - 1])
            scope = source.scope_at(scope.start)
    return found - {b"main", b"for", b"if", b"while"}


def _strings_in(source: Source, runs: Iterable[range]) -> set[int]:
    """The literals in the runs, and in what the variables and macros that they name were given."""
    strings: set[int] = set()
    followed: set[bytes] = set()
    for _ in range(_LONGEST_TRAIL + 1):
        tokens = {token for run in runs for token in run}
        strings.update(token for token in tokens if is_string(source.words[token]))
        names = set(filter(is_identifier, (source.words[token] for token in tokens))) - followed
        followed |= names
        runs = (_value_after(source, mention) for mention in source.find(*names))
    return strings


def _value_after(source: Source, name: int) -> range:
    if source.words[name - 1] == b"define" and (macro := source.macro_at(name)):
        return macro.body
    start = source.across(name + 1, b"[") + 1 if source.words[name + 1] == b"[" else name + 1
    is_declared = source.words[name - 1] == b"string" and source.words[start] in (b"(", b"{")
    if source.words[start] not in (b"=", b"+=", b":") and not is_declared:
        return range(0)
    end = start
    while source.words[end] not in (b";", b"", b")"):
        end = source.across(end, b"(", b"{") + 1
    return range(start, end)


PASS = Pass("strings", "Reports CUDA names in strings that are loaded or compiled at run time", run)
