"""Finds what is `__device__` only under `__CUDA_ARCH__`.

nvcc's host pass lets a kernel call a host function. clang's does not, so there it needs the qualifier too.
"""

from __future__ import annotations

from collections.abc import Iterator

from astport.semantics.declarators import follows_a_type
from astport.semantics.platforms import under_nvcc, verdicts
from astport.semantics.templates import after_template_heads, head_start
from astport.semantics.view import View
from astport.text import Branch, Macro, Source, is_identifier

# A constexpr function is on both sides already.
_QUALIFIERS = frozenset((b"__host__", b"__device__", b"__forceinline__", b"__inline__", b"inline", b"static"))


def only_sets_qualifiers(view: View, group: list[Branch]) -> bool:
    """Whether both passes can simply take the device's branch."""
    source = view.source
    words: set[bytes] = set()
    for branch in group:
        body = source.within(branch.body)
        macros = [source.macro_at(line.tokens.start) for line in source.directives_in(body)]
        if not all(macro and _is_for_functions(source, macro) for macro in macros):
            return False
        code = [token for token in body if not source.directive_at(token)]
        words.update(source.words[token] for token in code)
        words.update(word for macro in macros if macro for word in source.run(macro.body))
        if not words <= _QUALIFIERS or any(_starts_a_variable(source, token) for token in code):
            return False
    return b"__device__" in words


def host_only_twins(view: View, group: list[Branch]) -> Iterator[int]:
    """Where qualifiers go in the host's macros and functions that are `__device__` in the device's branch."""
    source, setting = view.source, view.setting
    host, device = (
        next((each for each, taken in verdicts(source, group, known) if taken is not False), None)
        for known in (under_nvcc(arch, setting.cuda_version) for arch in (None, 10 * max(setting.sms)))
    )
    if host is None or device is None or host is device:
        return
    on_device = {name for name, words, _ in _definitions(source, device) if b"__device__" in words}
    for name, words, offset in _definitions(source, host):
        if name in on_device and b"__device__" not in words:
            yield offset


def _definitions(source: Source, branch: Branch) -> Iterator[tuple[bytes, list[bytes], int]]:
    """The qualifier macros and the functions in a branch: the name, the qualifiers, and where they start."""
    body = source.within(branch.body)
    for line in source.directives_in(body):
        macro = source.macro_at(line.tokens.start)
        if macro and _is_for_functions(source, macro):
            yield macro.name, source.run(macro.body), source.end(line.operands.start)
    for token in source.top_level(body):
        is_function = is_identifier(source.words[token]) and source.words[token + 1] == b"("
        if is_function and not source.directive_at(token) and follows_a_type(source, token):
            start = after_template_heads(source, token)
            yield source.words[token], source.words[head_start(source, token) : token], source.starts[start]


def _is_for_functions(source: Source, macro: Macro) -> bool:
    """The host needs its own copy of a variable, and would not get one if that were `__device__`."""
    uses = (token for token in source.find(macro.name) if not source.directive_at(token))
    return _QUALIFIERS.issuperset(source.run(macro.body)) and not any(
        _starts_a_variable(source, each) for each in uses
    )


def _starts_a_variable(source: Source, token: int) -> bool:
    while source.words[token] not in (b"(", b"operator", b"=", b"[", b";", b"{", b""):
        token += 1
        while directive := source.directive_at(token):
            token = directive.tokens.stop
    return source.words[token] in (b"=", b"[", b";")
