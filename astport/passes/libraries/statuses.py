"""Mends what breaks where HIP lacks a status, or has one status or type for two of CUDA's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from astport.model import Fix, Span, codes, insert, replace
from astport.passes.base import Instances, Output, Pass, visits
from astport.passes.context import Overload
from astport.passes.file import File
from astport.target.behaviour import BEHAVIOUR
from astport.target.catalog import Catalog, Kind, Status, Symbol
from astport.text import Branch as Conditional
from astport.tree.nodes import (
    Branch,
    Call,
    Case,
    Function,
    NameUse,
    Node,
    OperatorCall,
    Specialisation,
    descendants,
)
from astport.tree.types import Type, TypeKind

_DATA = BEHAVIOUR["statuses"]
_MERGED_TYPES = frozenset((*_DATA["merged-types"], "CUdeviceptr"))
_ABSENT = "HIP has no such value"


class Label(NamedTuple):
    use: NameUse
    symbol: Symbol
    case: Node  # `case NAME:`, or the use of a macro that makes the whole case


@visits(NameUse, instances=Instances.FIRST, in_hip_paths=True)
def mend_status(file: File, use: NameUse) -> Iterator[Output]:
    symbol, written = file.active_symbol([use]), file.tree.syntax(use)
    if symbol is None or symbol.kind is not Kind.ENUMERATOR or written is None:
        return
    user = file.tree.parent(written)
    if label := _label(file, written):
        switch = next(
            (
                each
                for each in file.tree.ancestors(label.case)
                if isinstance(each, Branch) and each.name == "switch"
            ),
            None,
        )
        if symbol.status is Status.UNSUPPORTED:
            yield _disable(file, label, _ABSENT)
        elif switch and (winner := _losers(file, switch).get(label.case)):
            yield from _give_way(file, label, winner)
    elif (
        isinstance(user, OperatorCall)
        and user.name in ("==", "!=")
        and not symbol.hip_name
        and re.match(_DATA["enumerations"], symbol.declaration)
    ):
        # No status is -1, so it can stand for one that HIP never returns.
        message = f"HIP never returns `{symbol.name}`"
        yield Fix(message, (replace(written.span, f"-1 /* {use.word} ({_ABSENT}) */".encode()),))
        yield file.source.finding(codes.STATUS_ABSENT, written.span, symbol.name, message)


def _label(file: File, written: NameUse) -> Label | None:
    case, symbol = file.tree.parent(written), file.active_symbol(file.tree.instances(written) or [written])
    is_macro = isinstance(case, Call) and case.arguments[:1] == (written,) and _makes_a_case(file, case)
    is_label = symbol and symbol.kind is Kind.ENUMERATOR and (is_macro or isinstance(case, Case))
    return Label(written, symbol, case) if is_label and symbol and case else None


def _makes_a_case(file: File, call: Call) -> bool:
    """Whether a macro is `case FIRST_PARAMETER: ...`, and nothing falls through its end."""
    definitions = file.macros.by_name.get(call.name.encode("latin-1"), ())
    return (
        bool(definitions)
        and b"*/" not in file.text(call.span)
        and all(
            each.parameters
            and each.body[:3] == (b"case", each.parameters[0], b":")
            and each.body.count(b"case") == 1
            and not {b"return", b"break"}.isdisjoint(each.body)
            for each in definitions
        )
    )


def _disable(file: File, label: Label, why: str) -> Fix:
    """The label becomes a comment. The statements after it stay, for any label that falls into them."""
    text = f"case {label.use.word}:".encode() if isinstance(label.case, Case) else file.text(label.case.span)
    edit = replace(label.case.span, b"/* %s (%s) */" % (text, why.encode()))
    return Fix(f"`{label.symbol.name}` cannot be a label: {why}", (edit,))


@lru_cache(maxsize=8)
def _losers(file: File, switch: Branch) -> dict[Node, Label]:
    """For each case that collides in HIP, the one that stays: the surest to be there, then the best named."""
    from difflib import SequenceMatcher

    def conditionals(label: Label) -> list[Conditional]:
        branch, found = file.source.branch_at(label.use.at), []
        while branch:
            found.append(branch)
            branch = branch.parent
        return found

    def rank(label: Label) -> tuple[int, float]:
        return len(conditionals(label)), -SequenceMatcher(
            None, label.symbol.name.lower(), (label.symbol.hip_name or "").lower()
        ).ratio()

    inner = {
        use
        for each in descendants(switch.children[-1], Branch)
        if each.name == "switch"
        for use in descendants(each, NameUse)
    }
    by_value: dict[str, list[Label]] = {}
    for use in descendants(switch, NameUse):
        if use not in inner and (label := _label(file, use)) and label.symbol.hip_name:
            value = (label.symbol.hip_declaration or label.symbol.declaration).partition(" = ")[2]
            by_value.setdefault(value or label.symbol.hip_name, []).append(label)
    losers = {}
    for labels in (each for each in by_value.values() if len(each) > 1):
        kept: list[Label] = []
        for label in sorted(labels, key=rank):
            rivals = (each for each in kept if each.symbol.name != label.symbol.name)
            together = (
                each
                for each in rivals
                if not any(
                    a is not b and a.group is b.group for a in conditionals(each) for b in conditionals(label)
                )
            )
            if winner := next(together, None):
                losers[label.case] = winner
            else:
                kept.append(label)
    return losers


def _give_way(file: File, label: Label, winner: Label) -> Iterator[Output]:
    yield _disable(file, label, f"the same as {winner.symbol.hip_name} in HIP")
    between = Span(*sorted((label.case.at, winner.case.at)))
    if not all(
        isinstance(each, Case) for each in (label.case, winner.case, *file.tree.statements_in(between))
    ):
        message = (
            f"`{label.symbol.name}` and `{winner.symbol.name}` are one value in HIP, "
            "which takes the latter's case"
        )
        yield file.source.finding(
            codes.STATUS_MERGED, file.word_span(label.use.at), label.symbol.name, message
        )


def _ported(kind: Type, catalog: Catalog) -> str:
    """A type's name in the port, in a form that is equal for equal types."""
    if kind.named(["CUdeviceptr"]):
        return "void*"
    symbols = (catalog.get(name) for name in (*kind.aliases, kind.name) if catalog.has(name))
    if hip_name := next((each.hip_name for each in symbols if each and each.status is Status.RENAMED), None):
        return hip_name
    if kind.inner and kind.kind is not TypeKind.FUNCTION:
        return (
            "const " * kind.inner.is_const
            + _ported(kind.inner, catalog)
            + "&*"[kind.kind is not TypeKind.REFERENCE]
        )
    return kind.name


def _takes_merged_type(kinds: tuple[Type, ...]) -> str:
    return next(filter(None, (part.named(_MERGED_TYPES) for kind in kinds for part in kind.parts())), "")


def _overload(function: Function, catalog: Catalog) -> Overload:
    return Overload(function.name, tuple(_ported(each.type, catalog) for each in function.parameters))


def rival_overloads(functions: list[Function], catalog: Catalog) -> set[Overload]:
    """The functions that become one with an overload for one of the driver's types."""
    names = {
        each.name
        for each in functions
        if _takes_merged_type(tuple(parameter.type for parameter in each.parameters))
    }
    namesakes = (each for each in functions if each.name in names)
    return {
        _overload(each, catalog)
        for each in namesakes
        if not _takes_merged_type(tuple(one.type for one in each.parameters))
    }


@lru_cache(maxsize=1)
def _rivals_in(file: File) -> set[Overload]:
    return rival_overloads(
        [each for group in file.tree.groups(Function) for each in group if not each.context.is_instantiation],
        file.catalog,
    )


@visits(Function, instances=Instances.FIRST, in_hip_paths=True)
def separate_overloads(file: File, function: Function) -> Iterator[Output]:
    merged = _takes_merged_type(tuple(each.type for each in function.parameters))
    written = file.tree.syntax(function) if merged and not function.context.is_instantiation else None
    if written is None or (overload := _overload(function, file.catalog)) not in {
        *_rivals_in(file),
        *file.context.overloads,
    }:
        return
    namesakes = (each for each in file.tree.all_written(Function) if each.name == written.name)
    # A unit that sees only this header must be able to instantiate the template.
    is_complete = overload in _rivals_in(file) or any(each.body for each in namesakes)
    is_plain = written.template is None and {b"virtual", b"override", b"friend"}.isdisjoint(
        (*written.specifiers, *written.qualifiers)
    )
    span, message = (
        file.word_span(function.at),
        f"two overloads of `{function.word}` take the same types in HIP",
    )
    if is_complete and is_plain and merged != "CUdeviceptr":
        # A template loses to a plain function with the same parameters, and is still checked and kept.
        yield Fix(
            f"{message}, so this one gives way", (insert(written.span.start, b"template <typename...> "),)
        )
        yield file.source.finding(
            codes.STATUS_MERGED, span, function.word, f"{message}; the other gets every call"
        )
    else:
        yield file.source.finding(codes.NAME_COLLISION, span, function.word, message)


@visits(Specialisation, in_hip_paths=True)
def report_specialisations(file: File, node: Specialisation) -> Iterator[Output]:
    """`template <> struct Traits<CUresult>` beside the same for `cudaError_t`."""
    if not _takes_merged_type(node.type.arguments):
        return
    ported = [_ported(each, file.catalog) for each in node.type.arguments]
    for other in file.tree.all_written(Specialisation):
        is_rival = other.name == node.name and not _takes_merged_type(other.type.arguments)
        if is_rival and [_ported(each, file.catalog) for each in other.type.arguments] == ported:
            message = f"two specialisations of `{node.word}` are for the same type in HIP"
            yield file.source.finding(
                codes.NAME_COLLISION, file.word_span(max(node.at, other.at)), node.word, message
            )


PASS = Pass(
    "statuses",
    "Mends case labels and overloads where HIP lacks or merges statuses",
    (mend_status, separate_overloads, report_specialisations),
)
