"""Lines a launch's tokens up with its typed facts, and says whether hipLaunchKernelGGL can stand for it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from astport.semantics.macros import Macros
from astport.text import Source, is_identifier
from astport.text.chevrons import Chevrons
from astport.text.facts import Argument, Category, Diagnostic, Facts, Launch

_BEFORE_A_STATEMENT = (b";", b"{", b"}", b")", b":", b"else", b"do")


class Operand(NamedTuple):
    tokens: range
    seen: tuple[Argument, ...]  # one for each time that it was parsed; none if it has no AST

    @property
    def is_no_dim3(self) -> bool:
        """Whether its type is known, and is never `dim3`."""
        types = [argument.type for argument in self.seen]
        return bool(types) and not any(
            each.canonical == "dim3" or each.category is Category.DEPENDENT for each in types
        )


class LaunchSite(NamedTuple):
    chevrons: Chevrons
    configuration: tuple[Operand, ...]
    arguments: tuple[Operand, ...]
    seen: tuple[Launch, ...]
    fits_macro: bool  # hipLaunchKernelGGL means the same here
    is_out_of_sight: bool  # only argument-dependent lookup finds the kernel, which clang does not try


def read_launch(source: Source, chevrons: Chevrons, facts: Facts, macros: Macros) -> LaunchSite:
    seen = tuple(facts.at(Launch, source.starts[chevrons.opening]))
    configuration = operands(source, chevrons.configuration, [each.configuration for each in seen], macros)
    call = chevrons.call
    arguments = operands(source, call[1:-1], [each.arguments for each in seen], macros) if call else ()
    errors = facts.at(Diagnostic, source.starts[chevrons.callee.start])
    is_out_of_sight = any(error.message.startswith("use of undeclared identifier") for error in errors)
    fits_macro = (
        bool(chevrons.callee)
        and not is_out_of_sight
        and _is_statement(source, chevrons, seen)
        and _is_spelled_out(source, configuration, seen, macros)
        and not _may_need_adl(source, chevrons, seen)
    )
    return LaunchSite(chevrons, configuration, arguments, seen, fits_macro, is_out_of_sight)


def operands(
    source: Source, tokens: range, parses: Sequence[Sequence[Argument]], macros: Macros
) -> tuple[Operand, ...]:
    """Splits an argument list, and gives each part its facts if the parts surely are the arguments."""
    parts = source.split(tokens)
    if parses and len(parts) != len(parses[0]):
        parts = _split_as_parsed(source, tokens, parses[0]) or parts
    hidden_commas = {b"__VA_ARGS__", b"...", *macros.with_commas}
    aligned = len(parts)
    if any(len(arguments) != len(parts) for arguments in parses):
        # The parts before the first one that may stand for several still line up.
        spread = (at for at, part in enumerate(parts) if not hidden_commas.isdisjoint(source.run(part)))
        aligned = min(next(spread, 0), *map(len, parses))
    found = []
    for at, part in enumerate(parts):
        is_pack = source.run(part)[-1:] in ([b"..."], [b"__VA_ARGS__"])
        seen = tuple(arguments[at] for arguments in parses) if at < aligned and not is_pack else ()
        found.append(Operand(part, seen))
    return tuple(found)


def _split_as_parsed(source: Source, tokens: range, arguments: Sequence[Argument]) -> list[range]:
    """Tokens cannot always tell `a < b, c > (d)` from a template, but the AST knows where each one starts."""
    offsets = {argument.start for argument in arguments}
    starts = [
        part.start for part in source.split(tokens, templates=False) if source.starts[part.start] in offsets
    ]
    if len(starts) != len(arguments) or starts[:1] != [tokens.start]:
        return []
    return [
        range(start, stop - 1) for start, stop in zip(starts, [*starts[1:], tokens.stop + 1], strict=True)
    ]


def _is_statement(source: Source, chevrons: Chevrons, seen: Sequence[Launch]) -> bool:
    """The macro is a `do ... while (0)`, and a directive among a macro's arguments is undefined."""
    if chevrons.call is None or source.directives_in(range(chevrons.callee.start, chevrons.call.stop)):
        return False
    before, after = source.before(chevrons.callee.start), source.after(chevrons.call[-1])
    if before not in (b"", *_BEFORE_A_STATEMENT) or after not in (b"", b";"):
        return False
    if seen:
        return all(each.is_statement for each in seen)
    if before == b":":
        return _follows_label(source, chevrons.callee.start - 1)
    if source.words[chevrons.callee.start - 3 : chevrons.callee.start] == [b"(", b"void", b")"]:
        return False
    return after == b";"  # an open-ended macro may be used in an expression


def _follows_label(source: Source, colon: int) -> bool:
    token = colon
    while token and source.words[token] not in (b";", b"{", b"}", b"?"):
        token -= 1
    return source.words[token] != b"?"


def _is_spelled_out(
    source: Source, configuration: Sequence[Operand], seen: Sequence[Launch], macros: Macros
) -> bool:
    """Whether each value between the chevrons stands there by itself, so that omitted ones can be added."""
    if not 2 <= len(configuration) <= 4 or not all(operand.tokens for operand in configuration):
        return False
    words = {source.words[token] for operand in configuration for token in source.top_level(operand.tokens)}
    if b"__VA_ARGS__" in words or not words.isdisjoint(macros.with_commas):
        return False
    return all(len(each.configuration) == len(configuration) for each in seen)


def _may_need_adl(source: Source, chevrons: Chevrons, seen: Sequence[Launch]) -> bool:
    """The macro puts the kernel in brackets, which turns argument-dependent lookup off."""
    first, *rest = source.run(chevrons.callee)
    is_unqualified = is_identifier(first) and rest[:1] in ([], [b"<"], [b"##"])
    return is_unqualified and any(each.may_need_adl for each in seen)
