"""Spells the twins of names for text that a pass writes itself."""

from __future__ import annotations

import re

from astport.target.catalog import Catalog, Status, Symbol

_NAME = re.compile(r"(?<![\w:])[A-Za-z_]\w*(?:::\w+)*")
_OVERLOADED_FOR_HIDDEN_CALLS = frozenset(
    [
        "hipEventCreate",
        "hipGraphInstantiate",
        "hipFuncGetAttributes",
        "hipFuncSetAttribute",
        "hipFuncSetCacheConfig",
        "hipFuncSetSharedMemConfig",
        "hipLaunchKernel",
    ]
)


def needs_of(symbol: Symbol) -> tuple[str, ...]:
    """The headers that a twin needs, in the form of `Fix.needs`."""
    return tuple(filter(None, (symbol.header and f"<{symbol.header}>", symbol.compat)))


def needs_of_hidden_call(symbol: Symbol) -> tuple[str, ...]:
    """The header that gives a twin CUDA's overloads, for a call whose arguments cannot be edited."""
    is_overloaded = symbol.twin in _OVERLOADED_FOR_HIDDEN_CALLS and symbol.name.startswith("cuda")
    return ("runtime/cxx_overloads.h",) if is_overloaded else ()


def translated(catalog: Catalog, text: str) -> str | None:
    """A type or a macro's value with HIP's names. None if it holds a name that has no twin."""
    symbols = {name: catalog.get(name) or _scope_of(catalog, name) for name in _NAME.findall(text)}
    if any(symbol and symbol.status is Status.UNSUPPORTED for symbol in symbols.values()):
        return None

    def twin(found: re.Match[str]) -> str:
        symbol = symbols[found[0]]
        return symbol.twin + found[0][len(symbol.name) :] if symbol and symbol.twin else found[0]

    return _NAME.sub(twin, text)


def _scope_of(catalog: Catalog, name: str) -> Symbol | None:
    return catalog.get(name.partition("::")[0])
