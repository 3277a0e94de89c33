"""Keeps host functions out of the device's compilation. nvcc takes a call of one for unreachable there."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Edit, Fix, Span, replace, wrap
from astport.passes.base import FIRST_RANK, Claim, Instances, Output, visits
from astport.passes.file import File
from astport.passes.language.shared_variables import skip_constructor
from astport.target.behaviour import BEHAVIOUR
from astport.text import Source, is_identifier
from astport.tree.nodes import (
    DEVICE,
    HOST,
    THROW,
    Block,
    Call,
    Case,
    ClangError,
    Function,
    NameUse,
    Variable,
    descendants,
)
from astport.tree.types import UNKNOWN

_CHECKED = BEHAVIOUR["dialect"]["checked-members"]
_HEADER = "language/host_calls.h"
_REASON = "clang does not let device code name a host function"


def confine_call(file: File, error: ClangError) -> Iterator[Output]:
    others = (each for group in file.tree.groups(ClangError) for each in group if each.kind is error.kind)
    every = [span for each in others for span in _call_spans(file, each)]
    macro = b"ASTPORT_HOST_THROW(" if error.arguments[0] == THROW else b"ASTPORT_HOST_ONLY("
    for span in _call_spans(file, error):
        if any(each != span and each.start <= span.start and span.end <= each.end for each in every):
            yield Claim(Span(error.at, error.at + 1), only_errors=True)
        elif file.is_whole(span) and not file.source.directives_in(file.source.within(span)):
            yield Fix(_REASON, wrap(span, macro, b")", outer=True), (_HEADER,))
            yield Claim(span, only_errors=True)


def _call_spans(file: File, error: ClangError) -> list[Span]:
    """The call's text. Through a macro that is only another name for the callee, that is where it is used."""
    source = file.source
    macro = source.macro_at(source.token_at(error.at))
    if macro is None:
        return [error.span] if error.span.holds(error.at) else []
    starting = file.tree.starting_at(error.at)
    if spans := [each.span for each in starting if isinstance(each, Call) or each.name == THROW]:
        return [min(spans)]
    used = set(source.words_in(error.span))

    def is_reached(call: Call) -> bool:
        holder = source.macro_at(source.token_at(call.at))
        return (
            bool(used & {holder.name, *file.macros.holding(holder.name)})
            if holder
            else error.span.holds(call.at)
        )

    return [
        each.span
        for each in file.tree.every(Call)
        if file.text(each.children[0].span) == macro.name and is_reached(each)
    ]


def confine_use(file: File, error: ClangError) -> Iterator[Output]:
    yield from list(_confine_variable(file, error)) or _excuse_library_branch(file, error)


def _confine_variable(file: File, error: ClangError) -> Iterator[Output]:
    """The device cannot get past a variable whose constructor or destructor is the host's."""
    variable = file.tree.written(Variable, error.at)
    if variable is None or b"__shared__" in variable.specifiers:
        yield from skip_constructor(file, error)
        return
    holders = list(file.tree.ancestors(variable))
    function = next((each for each in holders if isinstance(each, Function)), None)
    block = holders[0] if holders else None
    # A lambda must capture the same on both sides, and a deduced result needs its `return`.
    if not (function and function.name and HOST in function.context.spaces and function.type != UNKNOWN):
        return
    if not isinstance(block, Block) or not file.text(block.span).startswith(b"{"):
        return
    is_fixed = not function.context.is_template or not variable.type.is_dependent
    rest, source = Span(variable.span.start, block.span.end - 1), file.source
    has_label = any(rest.holds(each.at) for each in descendants(block, Case))
    is_cut = source.branch_at(rest.start) is not source.branch_at(rest.end)
    if is_fixed and not (has_label or is_cut or file.in_macro(error.at)):
        opening = _lines(source, rest.start, b"#ifdef __HIP_DEVICE_COMPILE__", b"__builtin_trap();", b"#else")
        yield Fix(_REASON, (opening, _lines(source, rest.end, b"#endif")))
        yield Claim(rest, only_errors=True)


def _excuse_library_branch(file: File, error: ClangError) -> Iterator[Output]:
    """A library's macro, such as CUB_PTX_ARCH, keeps its value for the host in every parse of ours."""
    macros = tested_words(file.source, error.at) - {b"defined", b"__CUDA_ARCH__", b"__CUDACC__"}
    if error.arguments[1:] == (f"{HOST} {DEVICE}",) and not macros <= file.macros.by_name.keys():
        yield Claim(Span(error.at, error.at + 1), only_errors=True)


def tested_words(source: Source, offset: int) -> set[bytes]:
    """The names in the conditions of the innermost `#if` around an offset."""
    branch = source.branch_at(offset)
    words = (
        word for each in (branch.group if branch else ()) for word in source.run(each.directive.operands)
    )
    return set(filter(is_identifier, words))


def _lines(source: Source, offset: int, *lines: bytes) -> Edit:
    """Whole lines ahead of a token, which keeps its indent if it starts its line."""
    start, text = source.line_span(offset).start, b"".join(each + source.newline for each in lines)
    is_first = not source.text[start:offset].strip()
    at = start if is_first else offset
    return Edit(at, at, text if is_first else source.newline + text, FIRST_RANK)


@visits(NameUse, *_CHECKED, instances=Instances.OPTIONAL, is_site=False)
def skip_check(file: File, use: NameUse) -> Iterator[Fix]:
    if use.context.on_device:
        text = f"ASTPORT_BY_SIDE({use.word}, {_CHECKED[use.name]})"
        reason = f"`{use.word}` throws, which the device cannot"
        yield Fix(reason, (replace(file.word_span(use.at), text.encode()),), (_HEADER,))
