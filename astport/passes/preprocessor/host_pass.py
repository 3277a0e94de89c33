"""Finds what is `__device__` only under `__CUDA_ARCH__`.

nvcc's host pass lets a kernel call a host function. clang's does not, so there it needs the qualifier too.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from astport.passes.file import File
from astport.passes.platforms import under_nvcc, verdicts
from astport.text import Branch, Macro
from astport.tree.nodes import Function, Variable

# A constexpr function is on both sides already.
_QUALIFIERS = frozenset((b"__host__", b"__device__", b"__forceinline__", b"__inline__", b"inline", b"static"))


class _Definition(NamedTuple):
    name: str
    is_on_device: bool
    offset: int  # where a qualifier can go


def only_sets_qualifiers(file: File, group: list[Branch]) -> bool:
    """Whether both passes can simply take the device's branch."""
    source = file.source
    words: set[bytes] = set()
    for branch in group:
        body = source.within(branch.body)
        macros = [source.macro_at(line.tokens.start) for line in source.directives_in(body)]
        words.update(source.words[token] for token in body if source.is_compiled(token))
        specifiers = (span for each in file.tree.all_written(Variable) for span in each.specifiers.values())
        is_for_functions = all(macro and _is_for_functions(file, macro) for macro in macros)
        if (
            not words <= _QUALIFIERS
            or not is_for_functions
            or any(branch.body.holds(span.start) for span in specifiers)
        ):
            return False
    return b"__device__" in words


def host_only_versions(file: File, group: list[Branch]) -> Iterator[int]:
    """Where qualifiers go in the host's macros and functions that are `__device__` in the device's branch."""
    host, device = (
        next((each for each, taken in verdicts(file.source, group, known) if taken is not False), None)
        for known in (
            under_nvcc(arch, file.context.cuda_version) for arch in (None, 10 * max(file.context.sms))
        )
    )
    if host and device and host is not device:
        on_device = {each.name for each in _definitions(file, device) if each.is_on_device}
        yield from (
            each.offset
            for each in _definitions(file, host)
            if each.name in on_device and not each.is_on_device
        )


def _definitions(file: File, branch: Branch) -> Iterator[_Definition]:
    source = file.source
    for macro in source.macros:
        if branch.body.holds(macro.directive.span.start) and _is_for_functions(file, macro):
            yield _Definition(
                macro.name.decode("latin-1"),
                b"__device__" in source.run(macro.body),
                source.end(macro.directive.operands.start),
            )
    for function in file.tree.all_written(Function):
        if branch.body.holds(function.at) and not file.in_macro(function.at):
            yield _Definition(function.name, function.context.on_device, function.head)


def _is_for_functions(file: File, macro: Macro) -> bool:
    """The host needs its own copy of a variable, and would not get one if that were `__device__`."""
    is_on_a_variable = (macro.name in each.specifiers for each in file.tree.all_written(Variable))
    return _QUALIFIERS.issuperset(file.source.run(macro.body)) and not any(is_on_a_variable)
