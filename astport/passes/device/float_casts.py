"""The part of the pass `intrinsics` that takes a negative float to an unsigned 0, as NVIDIA's GPUs do.

AMD's do so only for 32 bits.
"""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Fix, wrap
from astport.passes.base import Instances, visits
from astport.passes.file import File
from astport.target.behaviour import BEHAVIOUR, VECTORS
from astport.tree.nodes import Call, Conversion, Function, Literal, Node, OperatorCall, Return, Variable
from astport.tree.types import TypeKind

_DATA = BEHAVIOUR["intrinsics"]
_UNSIGNED: list[str] = _DATA["wrapping-unsigned"]
_SIGNS: dict[str, list[str]] = _DATA["not-negative"]
_MAKERS = {f"make_{name}": vector.element for name, vector in VECTORS.items() if vector.element in _UNSIGNED}


def _is_never_negative(file: File, value: Node) -> bool:
    kind = value.type.value
    if isinstance(value, Literal) or (kind.kind is TypeKind.INTEGER and kind.name.startswith("unsigned")):
        return True
    if isinstance(value, Call):
        name = file.meaning(value).removeprefix("std::")
        signs = (_is_never_negative(file, each) for each in value.arguments)
        return (
            name in _SIGNS["always"]
            or (name in _SIGNS["if-any-is"] and any(signs))
            or (name in _SIGNS["if-all-are"] and all(signs))
        )
    keeps_sign = (
        isinstance(value, OperatorCall) and value.name in ("+", "*", "/") and len(value.children) == 2
    )
    is_widened = isinstance(value, Conversion) and kind.kind is TypeKind.FLOATING
    return (keeps_sign or is_widened) and all(_is_never_negative(file, each) for each in value.children)


def _conversions(function: Function) -> Iterator[tuple[Node, Node, str]]:
    """The values that a function converts, each with its parent and its new type."""
    pending = [function.body] if function.body else []
    while pending:
        parent = pending.pop()
        if not (children := parent.children):
            continue
        if isinstance(parent, Function):
            yield from _conversions(parent)
            continue
        pending += children
        if isinstance(parent, OperatorCall):
            if parent.name == "=":
                yield parent, children[-1], children[0].type.value.name
        elif isinstance(parent, Conversion | Variable):
            yield parent, children[0], parent.type.name
        elif isinstance(parent, Return):
            yield parent, children[0], function.type.name
        elif isinstance(parent, Call) and parent.name in _MAKERS:
            yield from ((parent, value, _MAKERS[parent.name]) for value in parent.arguments)


def _written(file: File, parent: Node, value: Node) -> Node | None:
    """The token parser's node of a value, if no macro hides what converts it."""
    for each in file.tree.starting_at(value.span.start):
        holder = file.tree.parent(each)
        is_alike = type(holder) is type(parent) and (
            not isinstance(holder, Call) or holder.name == parent.name
        )
        if each.span == value.span and is_alike:
            return each
    return None


@visits(Function, instances=Instances.BODIES)
def clamp_negatives(file: File, function: Function) -> Iterator[Fix]:
    if not function.context.on_device or file.is_c:
        return
    for parent, value, wanted in _conversions(function):
        may_wrap = wanted in _UNSIGNED and value.type.value.kind is TypeKind.FLOATING
        if may_wrap and not _is_never_negative(file, value) and (written := _written(file, parent, value)):
            edits = wrap(written.span, b"astport::not_negative(", b")")
            yield Fix("a negative float becomes an unsigned 0 in CUDA", edits, ("math/not_negative.h",))
