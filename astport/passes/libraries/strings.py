"""Strings are data and stay. This reports the ones that a loader or a compiler will read as CUDA."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from astport.model import Finding, Severity, Span, codes
from astport.model.closure import reachable
from astport.passes.base import Instances, Pass, visits
from astport.passes.file import File
from astport.passes.libraries.values import given, macro_bodies, possible_values
from astport.target.behaviour import BEHAVIOUR
from astport.target.catalog import Kind, Status
from astport.text import is_string
from astport.tree.nodes import Call, Entity, Literal, NameUse, Node

_DATA = BEHAVIOUR["strings"]
_WORD = re.compile(rb"(?:\\[nt])?([A-Za-z_][\w.]*\w)")


@visits(Call, *_DATA["readers"], instances=Instances.FIRST, in_hip_paths=True)
def report_strings(file: File, call: Call) -> Iterator[Finding]:
    written = file.tree.syntax(call)
    values = reachable(written.arguments if written else (), lambda value: _sources(file, value))
    for literal in sorted((each for each in values if isinstance(each, Literal)), key=lambda each: each.at):
        for name, span in _words(file, literal):
            token = file.source.token_at(span.start)
            if (verdict := _judge(file, name)) and file.is_first(codes.CUDA_IN_STRING, token, name):
                message = f"this string names `{name}`, and is loaded or compiled at run time"
                yield file.source.finding(codes.CUDA_IN_STRING, span, name, message, *verdict)


def _words(file: File, literal: Literal) -> Iterator[tuple[str, Span]]:
    source = file.source
    for token in (each for each in source.within(literal.span) if is_string(source.words[each])):
        for found in _WORD.finditer(source.words[token]):
            yield found[1].decode(), Span(*(source.starts[token] + edge for edge in found.span(1)))


def _judge(file: File, name: str) -> tuple[str, Severity] | None:
    """The advice and severity for a word that is CUDA's."""
    if re.fullmatch(_DATA["libraries"], name):
        return "", Severity.BLOCKER
    if re.fullmatch(_DATA["architectures"], name):
        return "Pass --offload-arch on AMD, or no architecture.", Severity.BLOCKER
    if re.fullmatch(_DATA["to-review"], name) or file.catalog.header(name):
        return "", Severity.REVIEW
    symbol = file.catalog.get(name) or file.catalog.get(name.removesuffix("_v2"))
    if symbol is None or symbol.status is Status.SAME or symbol.kind is Kind.NAMESPACE:
        return None
    advice = f"The AMD build needs `{symbol.hip_name}` here." if symbol.status is Status.RENAMED else ""
    return advice, Severity.BLOCKER if symbol.compat is None or symbol.library in _DATA[
        "loaded-libraries"
    ] else Severity.REVIEW


def _sources(file: File, value: Node) -> Iterator[Node]:
    """The token parser's nodes that a value is made from: its parts, and what its name was given."""
    yield from value.children
    yield from macro_bodies(file, value)
    if isinstance(value, NameUse) and value.declaration and not value.type.is_number:
        yield from given(file, value, value.declaration)


@visits(Call, *_DATA["source-arguments"], instances=Instances.FIRST)
def report_compiled_source(file: File, call: Call) -> Iterator[Finding]:
    """Source that is all in sight has its CUDA names reported where they stand."""
    written, name = file.tree.syntax(call), file.meaning(call)
    positions = _DATA["source-arguments"][name]
    arguments = [each for at, each in enumerate(written.arguments if written else ()) if at in positions]
    values = {value for each in arguments for value in possible_values(file, each)} if arguments else {None}
    words = {word for each in values if isinstance(each, Literal) for word, _ in _words(file, each)}
    if None in values:
        message = "this compiles source at run time that astport cannot see, and so does not port"
    elif unported := sorted(each for each in words if re.fullmatch(_DATA["needs-porting"], each)):
        message = f"this compiles source at run time that uses `{unported[0]}`, and astport does not port it"
    else:
        return
    yield file.source.finding(codes.RUN_TIME_CODE, file.word_span(call.at), name, message)


@visits(Call, *_DATA["image-arguments"], instances=Instances.FIRST)
def report_loaded_image(file: File, call: Call) -> Iterator[Finding]:
    """What this file compiles or links at run time has its findings at those calls."""
    written, name = file.tree.syntax(call), file.meaning(call)
    position = _DATA["image-arguments"][name]
    image = written.arguments[position : position + 1] if written else ()
    makers = (each for each in file.tree.every(Call) if file.meaning(each) in _DATA["image-makers"])
    made = _variables(file, [argument for each in makers for argument in each.arguments[1:2]])
    values = possible_values(file, image[0]) if image else {None}
    is_for_amd = all(
        isinstance(each, Literal) and re.search(_DATA["amd-files"], file.text(each.span).decode("latin-1"))
        for each in values
    )
    if not is_for_amd and made.isdisjoint(_variables(file, image)):
        message = "this loads a fatbin, a cubin or PTX at run time, and an AMD GPU runs none of them"
        yield file.source.finding(codes.RUN_TIME_CODE, file.word_span(call.at), name, message)


def _variables(file: File, values: Sequence[Node]) -> set[int]:
    """The declarations of the buffers that these values are made from."""
    nodes = reachable(values, lambda value: _sources(file, value))
    uses = (each for each in nodes if isinstance(each, NameUse) and not each.type.is_number)
    return {
        each.declaration.at
        for each in uses
        if each.declaration and each.declaration.entity is Entity.VARIABLE
    }


PASS = Pass(
    "strings",
    "Reports CUDA that is loaded or compiled at run time",
    (report_strings, report_compiled_source, report_loaded_image),
    walks_all_for=lambda target: (*_DATA["readers"], *_DATA["image-arguments"]),
)
