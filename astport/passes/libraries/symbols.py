"""Keeps a `const` device variable within reach of the symbol calls.

clang takes `__device__ const` for a constant that both sides may fold, and leaves it out of the code object.
With `__constant__` it keeps the variable wherever host code takes its address.
"""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Fix, insert
from astport.passes.base import Pass, visits
from astport.passes.file import File
from astport.text import Source
from astport.tree.nodes import Function, Variable
from astport.tree.types import TypeKind

_ELSEWHERE = frozenset((b"__constant__", b"__shared__", b"__managed__", b"extern"))


@visits(Source)
def export_constants(file: File, source: Source) -> Iterator[Fix]:
    """The variable may reach a symbol call through a helper or a macro, or from another file."""
    if not file.context.has_symbol_calls:
        return
    functions = [each for each in file.tree.all_written(Function) if each.context.is_device_only]
    for variable in file.tree.all_written(Variable):
        if not (_is_folded(variable) and (_is_global(variable) or file.in_macro(variable.at))):
            continue
        offsets = (source.starts[token] for token in source.find(variable.word.encode("latin-1")))
        on_host = (at for at in offsets if at != variable.at and not any(f.span.holds(at) for f in functions))
        is_shared = not file.context.is_unit or file.in_macro(variable.at)
        offset = variable.specifiers[b"__device__"].start
        if (is_shared or any(on_host)) and file.is_first("exported", offset):
            reason = f"the symbol calls find the constant `{variable.word}` only if it is `__constant__`"
            yield Fix(reason, (insert(offset, b"__constant__ "),))


def _is_global(variable: Variable) -> bool:
    return variable.declaration is not None and variable.declaration.is_global


def _is_folded(variable: Variable) -> bool:
    kind, specifiers = variable.type, variable.specifiers
    while kind.kind is TypeKind.ARRAY and kind.inner and not kind.is_const:
        kind = kind.inner
    is_constant = kind.is_const or b"constexpr" in specifiers
    return b"__device__" in specifiers and is_constant and _ELSEWHERE.isdisjoint(specifiers)


PASS = Pass("symbols", "Keeps const device variables within reach of the symbol calls", (export_constants,))
