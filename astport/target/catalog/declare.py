"""Headers that declare a library's names from the catalog, for when the library is not installed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from astport.target.catalog.catalog import Catalog
from astport.target.catalog.signature import Signature
from astport.target.catalog.symbol import Kind, Symbol

STAND_IN_LIBRARIES = (
    "cublas",
    "cublaslt",
    "cudnn",
    "cufft",
    "curand",
    "cusolver",
    "cusparse",
    "nccl",
    "nvrtc",
    "nvtx",
    "profiler",
)
LEGACY_CUBLAS = "cublas.h"
LEGACY_MARK = f"/* {LEGACY_CUBLAS} */"
"""The qualifier of an overload of cuBLAS's first interface, which takes no handle."""

# These two give the same names different parameters, so neither may bring in the other's.
_RIVALS = (LEGACY_CUBLAS, "cublas_v2.h")
_WORD = re.compile(r"\w+")
_NEEDS_CPLUSPLUS = re.compile(r"__half|__nv_bfloat16|template|bool|[&=]")


def stand_in_headers(catalog: Catalog) -> dict[str, str]:
    """The text of each stand-in header, by its include spelling."""
    texts: dict[str, str] = {}
    for library in STAND_IN_LIBRARIES:
        symbols = list(catalog.of_library(library))
        for group in _groups(symbols):
            first, *others = (header.name for header in group)
            texts[first] = "\n".join(["#pragma once", *_lines(group, symbols), ""])
            texts |= dict.fromkeys(others, f"#include <{first}>\n")
    return texts


def _groups(symbols: Sequence[Symbol]) -> list[list[Symbol]]:
    """Headers that share an equivalent share one text, as they will after the port."""
    homes = {symbol.declared_in for symbol in symbols}
    groups = defaultdict(list)
    for header in symbols:
        if header.kind is Kind.HEADER and (header.name in homes or header.declaration):
            alone = header.name in _RIVALS or not header.hip_name
            groups[header.name if alone else header.hip_name].append(header)
    return list(groups.values())


def _lines(group: Sequence[Symbol], library: Sequence[Symbol]) -> Iterator[str]:
    names = {header.name for header in group}
    included = dict.fromkeys(name for header in group for name in header.declaration.split())
    for name in ("stddef.h", "stdint.h", *included):
        if name not in names:
            yield f"#include <{name}>" if "." in name else f"#ifdef __cplusplus\n#include <{name}>\n#endif"

    by_kind = defaultdict(list)
    for symbol in library:
        if symbol.declared_in in names and symbol.declaration:
            by_kind[symbol.kind].append(symbol)
    yield from (macro.declaration for macro in (*by_kind[Kind.GUARD], *by_kind[Kind.MACRO]))
    yield from _types(by_kind[Kind.TYPE], by_kind[Kind.ENUMERATOR])
    yield from (f"{variable.declaration};" for variable in by_kind[Kind.VARIABLE])
    yield from _functions(library if LEGACY_CUBLAS in names else by_kind[Kind.FUNCTION], names)


def _types(types: Sequence[Symbol], enumerators: Sequence[Symbol]) -> list[str]:
    """Each type's definition, after those of the types that it mentions."""
    members = defaultdict(list)
    for enumerator in enumerators:
        enum, _, value = enumerator.declaration.partition(" = ")
        members[enum].append(f"{enumerator.name} = {value}")
    pending = {symbol.name: symbol.declaration for symbol in types}
    lines: list[str] = []

    def define(name: str) -> None:
        text = pending.pop(name)
        for word in _WORD.findall(text):
            if word in pending:
                define(word)
        if "{}" in text and "enum" in text:
            text = text.replace("{}", f"{{ {', '.join(members.pop(name))} }}")
        lines.append(f"{text};")

    while pending:
        define(next(iter(pending)))
    return lines + [f"enum {{ {', '.join(unnamed)} }};" for unnamed in members.values()]


def _functions(symbols: Sequence[Symbol], headers: set[str]) -> list[str]:
    c_functions: list[str] = []
    cplusplus_functions: list[str] = []
    for symbol in symbols:
        overloads = [overload for overload in symbol.signatures if _home(symbol, overload) in headers]
        for overload in overloads:
            line = f"{overload.declare(symbol.name)};"
            needs_cplusplus = len(overloads) > 1 or _NEEDS_CPLUSPLUS.search(line)
            (cplusplus_functions if needs_cplusplus else c_functions).append(line)
    return [
        '#ifdef __cplusplus\nextern "C" {\n#endif',
        *c_functions,
        "#ifdef __cplusplus\n}",
        *cplusplus_functions,
        "#endif",
    ]


def _home(symbol: Symbol, overload: Signature) -> str:
    return LEGACY_CUBLAS if overload.qualifiers == LEGACY_MARK else symbol.declared_in
