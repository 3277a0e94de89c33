"""Strings are data and stay. This reports the ones that a loader or a compiler will read as CUDA."""

from __future__ import annotations

import re
from collections.abc import Iterator

from astport.model import Finding, Severity, Span, codes
from astport.model.closure import reachable
from astport.passes.base import Instances, Pass, visits
from astport.passes.file import File
from astport.target.behaviour import BEHAVIOUR
from astport.target.catalog import Kind, Status
from astport.text import is_string
from astport.tree.nodes import (
    Call,
    Declaration,
    Entity,
    Function,
    Literal,
    NameUse,
    Node,
    OperatorCall,
    Variable,
    walk,
)

_DATA = BEHAVIOUR["strings"]
_WORD = re.compile(rb"(?:\\[nt])?([A-Za-z_][\w.]*\w)")


@visits(Call, *_DATA["readers"], instances=Instances.FIRST, in_hip_paths=True)
def report_strings(file: File, call: Call) -> Iterator[Finding]:
    source, written = file.source, file.tree.syntax(call)
    values = reachable(written.arguments if written else (), lambda value: _sources(file, value))
    literals = (source.within(each.span) for each in values if isinstance(each, Literal))
    for token in sorted(token for tokens in literals for token in tokens if is_string(source.words[token])):
        for found in _WORD.finditer(source.words[token]):
            name = found[1].decode()
            if (verdict := _judge(file, name)) and file.is_first(codes.CUDA_IN_STRING, token, name):
                span = Span(*(source.starts[token] + edge for edge in found.span(1)))
                message = f"this string names `{name}`, and is loaded or compiled at run time"
                yield source.finding(codes.CUDA_IN_STRING, span, name, message, *verdict)


def _judge(file: File, name: str) -> tuple[str, Severity] | None:
    """The advice and severity for a word that is CUDA's. A build may put another file behind a name."""
    if re.fullmatch(_DATA["libraries"], name):
        return "", Severity.BLOCKER
    if re.fullmatch(_DATA["to-review"], name) or file.catalog.header(name):
        return "", Severity.REVIEW
    symbol = file.catalog.get(name) or file.catalog.get(name.removesuffix("_v2"))
    if symbol is None or symbol.status is Status.SAME or symbol.kind is Kind.NAMESPACE:
        return None
    advice = f"The AMD build needs `{symbol.hip_name}` here." if symbol.status is Status.RENAMED else ""
    return advice, Severity.BLOCKER if symbol.compat is None else Severity.REVIEW


def _sources(file: File, value: Node) -> Iterator[Node]:
    """The token parser's nodes that a value is made from: its parts, and what its name was given."""
    yield from value.children
    words = file.source.words_in(value.span) if isinstance(value, NameUse | Literal) else ()
    for macro in (each for each in file.source.macros if each.name in words):
        yield from file.tree.statements_in(file.source.span(macro.body))
    if isinstance(value, NameUse) and value.declaration and not value.type.is_number:
        yield from _given(file, value, value.declaration)


def _given(file: File, use: NameUse, declaration: Declaration) -> Iterator[Node]:
    tree = file.tree
    if declaration.entity is Entity.MACRO:
        macro = file.source.macro_at(file.source.token_at(use.at))
        parameters = [each.decode("latin-1") for each in (macro and macro.parameters) or ()]
        if macro and use.name in parameters:
            yield from _arguments(file, macro.name.decode("latin-1"), parameters.index(use.name))
    elif variable := tree.written(Variable, declaration.at):
        yield from variable.children
        if isinstance(function := tree.parent(variable), Function) and variable in function.parameters:
            yield from _arguments(file, function.word, function.parameters.index(variable))
        for store in tree.every(OperatorCall):
            target = (
                next((each for each in walk(store) if isinstance(each, NameUse)), None)
                if store.name in ("=", "+=")
                else None
            )
            if target and target.declaration and target.declaration.at == declaration.at:
                yield store.children[-1]


def _arguments(file: File, callee: str, position: int) -> Iterator[Node]:
    calls = (each for each in file.tree.every(Call) if callee in (each.word, each.children[0].word))
    return (value for call in calls for value in call.arguments[position : position + 1])


PASS = Pass(
    "strings",
    "Reports CUDA names in strings that are loaded or compiled at run time",
    (report_strings,),
    walks_all_for=lambda target: _DATA["readers"],
)
