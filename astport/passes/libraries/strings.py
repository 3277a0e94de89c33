"""Strings are data and stay. This reports the ones that a loader or a compiler will read as CUDA."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from astport.model import Finding, Severity, Span, codes, display
from astport.model.closure import reachable
from astport.passes.base import Instances, Pass, visits
from astport.passes.file import File
from astport.passes.libraries.values import given, is_only_forwarded, macro_bodies, possible_values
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


@visits(Call, *_DATA["source-arguments"], *_DATA["image-arguments"], instances=Instances.FIRST)
def report_run_time_code(file: File, call: Call) -> Iterator[Finding]:
    written, name = file.tree.syntax(call), file.meaning(call)
    arguments = written.arguments if written else ()
    if name in _DATA["source-arguments"]:
        positions = _DATA["source-arguments"][name]
        trouble = _trouble_in_source(file, [each for at, each in enumerate(arguments) if at in positions])
    else:
        trouble = _trouble_in_image(file, arguments[_DATA["image-arguments"][name] :][:1])
    if trouble and not is_only_forwarded(file, call):
        yield file.source.finding(codes.RUN_TIME_CODE, file.word_span(call.at), name, trouble)


def _trouble_in_source(file: File, texts: Sequence[Node]) -> str:
    """Source that is all in sight has its CUDA names reported where they stand."""
    values = {value for each in texts for value in possible_values(file, each)}
    if None in values or not values:
        return "this compiles source at run time that astport cannot see, and so does not port"
    words = {word for each in values if isinstance(each, Literal) for word, _ in _words(file, each)}
    unported = min((each for each in words if re.fullmatch(_DATA["needs-porting"], each)), default="")
    return unported and f"this compiles source at run time that uses `{unported}`, which is not ported"


def _trouble_in_image(file: File, image: Sequence[Node]) -> str:
    """What this file compiles or links at run time has its findings at those calls."""
    calls = (group[0] for group in file.tree.groups(Call))
    makers = (file.tree.syntax(each) for each in calls if file.meaning(each) in _DATA["image-makers"])
    buffers = [buffer for each in makers if each for buffer in each.arguments[1:2]]
    is_for_amd = image and all(
        isinstance(each, Literal) and re.search(_DATA["amd-files"], display(file.text(each.span)))
        for each in possible_values(file, image[0])
    )
    if is_for_amd or _variables(file, buffers) & _variables(file, image):
        return ""
    return "this loads a fatbin, a cubin or PTX at run time, and an AMD GPU runs none of them"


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
    (report_strings, report_run_time_code),
    walks_all_for=lambda target: (*_DATA["readers"], *_DATA["image-arguments"]),
)
