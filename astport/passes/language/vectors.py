"""Mends uses of vector types, which are plain structs in CUDA and a class template in HIP."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from astport.model import Edit, Finding, Fix, Span, codes, insert, replace, wrap
from astport.passes.base import Instances, Output, Pass, visits
from astport.passes.file import File
from astport.passes.language.components import (
    CHAR_VECTORS,
    has_union_vectors,
    keep_signed_char,
    reach_component,
)
from astport.passes.language.layouts import WIDE_VECTORS, keep_layout
from astport.target.behaviour import BEHAVIOUR, VECTORS
from astport.tree.nodes import Call, Conversion, InitList, Literal, NameUse, OperatorCall, Role, Run, Variable
from astport.tree.types import Type

_INDEXES = ("threadIdx", "blockIdx")
_REASON = "HIP's vector types take all of their values, or none"


@visits(InitList, instances=Instances.FIRST)
def complete_list(file: File, braces: InitList) -> Iterator[Output]:
    written, instances = file.tree.syntax(braces), file.tree.instances(braces)
    forms = {_form(file, each) for each in instances if not (each.is_typed and each.type.is_dependent)}
    if all(vector is None and not runs for vector, runs in forms):
        return
    span = file.word_span(braces.at)
    if written is None:
        yield _hidden(file, span)
        return
    if not written.slots or (not any(runs for _, runs in forms) and _fills_the_first(file, written)):
        return
    if len(written.slots) == 1 and isinstance(zero := written.children[0], Literal) and zero.value == 0:
        yield Fix(_REASON, (Edit(span.end, written.span.end - 1, b""),))
        return
    vector, runs = next(iter(forms))
    is_spelled_out = all(len(each.children) == len(written.slots) for each in instances) and not any(
        map(file.hides_commas, written.slots)
    )
    is_certain = (
        vector is None or braces.is_typed or len(written.slots) > 1 or written.children[0].type.is_number
    )
    is_fixed = len(forms) == 1 and not any(each.type.is_dependent for each in instances if each.is_typed)
    if is_fixed and is_spelled_out and is_certain:
        yield Fix(_REASON, tuple(_completed(file, written, vector) if vector else _grouped(written, runs)))
    elif not any(runs for _, runs in forms) and not any(written.designators):
        yield Fix(_REASON, tuple(_through_helper(file, written)), ("vectors/braced.h",))
    else:
        yield _hidden(file, span)


def _fills_the_first(file: File, written: InitList) -> bool:
    """Whether this is `V v{x}`, which leaves the other components zero from ROCm 7 on."""
    is_one_value = len(written.slots) == 1 and not (
        any(written.designators) or file.hides_commas(written.slots[0])
    )
    is_expanded = file.source.words[file.source.token_at(written.slots[0].end)] == b"..."
    return (
        is_one_value and not is_expanded and _is_direct(file, written) and not has_union_vectors(file.catalog)
    )


def _hidden(file: File, span: Span) -> Finding:
    message = f"{_REASON}, and a macro or a template hides which values fill which vector"
    advice = "Write every value out, in braces for each vector."
    return file.source.finding(codes.SIGNATURE_DIFFERS, span, "{}", message, advice)


def _form(file: File, braces: InitList) -> tuple[str | None, tuple[Run, ...]]:
    """The vector that a list fills only in part, and the runs of values that fill one without braces."""
    kind, values = braces.type if braces.is_typed else file.destination(braces).type, braces.children
    if vector := VECTORS.get(kind.name):
        is_copy = len(values) == 1 and values[0].type.value.name == kind.name
        written = file.tree.syntax(braces)
        is_whole = len(values) == vector.rank > 1 and not (written and any(written.designators))
        return None if is_copy or is_whole or not values else kind.name, ()
    runs = braces.runs if braces.is_typed else _flat_runs(kind, braces)
    return None, tuple(
        each._replace(member=Type(each.member.kind, each.member.name))
        for each in runs
        if each.member.name in VECTORS
    )


def _flat_runs(kind: Type, written: InitList) -> Sequence[Run]:
    element, count = kind.pointee, len(written.children)
    if (
        element is None
        or element.name not in VECTORS
        or not all(each.type.is_number for each in written.children)
    ):
        return ()
    rank = VECTORS[element.name].rank
    return [Run(first, min(rank, count - first), element) for first in range(0, count, rank)]


def _completed(file: File, written: InitList, vector: str) -> Iterator[Edit]:
    """With one value, HIP would fill every component with it."""
    rank, filled = VECTORS[vector].rank, 0
    for designator in written.designators:
        if designator:
            position = b"xyzw".find(file.source.words_in(designator)[1])
            yield replace(designator, b"0, " * (position - filled))
            filled = position
        filled += 1
    if filled < rank:
        yield insert(written.slots[-1].end, b", 0" * (rank - filled))
    if rank == 1 and not _is_direct(file, written):
        yield insert(written.at, vector.encode())  # its constructor is explicit


def _is_direct(file: File, written: InitList) -> bool:
    """Whether the braces follow a type or a variable's name, with no `=`."""
    variable = file.tree.parent(written)
    return bool(written.target) or (
        isinstance(variable, Variable) and file.source.before(file.source.token_at(written.at)) != b"="
    )


def _grouped(written: InitList, runs: Sequence[Run]) -> Iterator[Edit]:
    """`float2 a[2] = {1, 2, 3}` leaves out the inner braces, which only an aggregate allows."""
    for first, count, member in runs:
        span = Span(written.slots[first].start, written.slots[first + count - 1].end)
        yield from wrap(
            span, member.name.encode() + b"{", b", 0" * (VECTORS[member.name].rank - count) + b"}", outer=True
        )


def _through_helper(file: File, written: InitList) -> Iterator[Edit]:
    """For a list whose type or length differs between instantiations or expansions."""
    opening, closing = file.word_span(written.at), Span(written.span.end - 1, written.span.end)
    if written.target:
        yield from wrap(written.target, b"astport::braced<", b">")
        yield from (replace(opening, b"("), replace(closing, b")"))
    elif _is_direct(file, written):
        yield from wrap(
            Span(opening.end, closing.start),
            b"astport::braced<%s>(" % file.destination(written).spelling,
            b")",
            outer=True,
        )
    else:
        spelling = file.destination(written).spelling
        yield replace(opening, b"astport::braced<%s>(" % spelling if spelling else b"astport::braced_values(")
        yield replace(closing, b")")


@visits(Conversion, instances=Instances.MAY_DIFFER)
def convert_size(file: File, conversion: Conversion) -> Iterator[Output]:
    """CUDA's `dim3` and `uint3` convert to each other."""
    operand, wanted = conversion.children[0], conversion.type.name
    # The built-in indexes get a wrapper of their own.
    if {operand.type.value.name, wanted} != {"dim3", "uint3"} or operand.name in _INDEXES:
        return
    reason = f"HIP cannot make a `{wanted}` of a `{operand.type.value.name}`"
    if written := file.value_of(conversion):
        yield Fix(
            reason,
            wrap(written.span, f"astport::to_{wanted}(".encode(), b")"),
            ("vectors/dim3_conversions.h",),
        )
    else:
        yield file.source.finding(
            codes.SIGNATURE_DIFFERS,
            file.word_span(conversion.at),
            wanted,
            f"{reason}, and a macro hides the value",
            "Convert it by its components.",
        )


@visits(NameUse, *VECTORS, instances=Instances.FIRST, is_site=False)
def drop_tag(file: File, use: NameUse) -> Iterator[Fix]:
    """`struct float4` is an error where `float4` is an alias."""
    source, written = file.source, file.tree.syntax(use)
    # A project may define a type of that name for builds without CUDA.
    if file.is_cuda and written and written.role is Role.TAGGED and use.word not in file.tree.scopes.members:
        token = source.token_at(use.at)
        is_declaration = source.words[token + 1] == b";" and source.words[token - 2] != b"friend"
        edit = source.removal(range(token - 1, token + 2) if is_declaration else token - 1)
        yield Fix(
            f"`{use.word}` is an alias in HIP",
            (edit,),
            ("<hip/hip_vector_types.h>",) if is_declaration else (),
        )


@visits(NameUse, *_INDEXES, instances=Instances.FIRST, is_site=False)
def wrap_index(file: File, use: NameUse) -> Iterator[Fix]:
    written = file.tree.syntax(use)
    if (
        not file.is_cuda
        or written is None
        or written.role is not Role.USE
        or use.word.encode() in file.macros.by_name
    ):
        return
    match file.tree.parent(written):
        case NameUse() | Call(name="astport::index") | OperatorCall(name="&", children=[_]):
            return
    edits = wrap(written.span, b"astport::index(", b")")
    if isinstance(variable := file.tree.parent(written), Variable) and variable.is_binding:
        edits = wrap(written.span, b"uint3(astport::index(", b"))")
    yield Fix(f"HIP's `{use.word}` is no `uint3`", edits, ("vectors/builtin_index.h",))


@visits(Variable, instances=Instances.MAY_DIFFER)
def allow_bindings(file: File, variable: Variable) -> Iterator[Fix]:
    if variable.is_binding and has_union_vectors(file.catalog):
        kind = variable.type.value
        may_be_vector = kind.is_dependent and not variable.is_typed and file.has_type(VECTORS)
        if kind.name in VECTORS or may_be_vector:
            yield Fix(
                "HIP's vector types have no structured bindings", (), ("vectors/structured_bindings.h",)
            )


def _with_aliases(*vectors: str) -> tuple[str, ...]:
    return *vectors, *(alias for alias, name in BEHAVIOUR["types"]["aliases"].items() if name in vectors)


PASS = Pass(
    "vectors",
    "Mends initialisers and other uses of vector types",
    (
        complete_list,
        convert_size,
        drop_tag,
        wrap_index,
        allow_bindings,
        keep_layout,
        reach_component,
        keep_signed_char,
    ),
    walks_all_for=lambda target: _with_aliases("uint3", "make_uint3", *WIDE_VECTORS, *CHAR_VECTORS),
    walks_constants_for=lambda target: _with_aliases(*VECTORS) if has_union_vectors(target.catalog) else (),
)
