"""Asks for the overloads that HIP lacks, of intrinsics that it has, and avoids the casts that it lacks."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from astport.model import Fix, codes, wrap
from astport.passes.base import Claim, Instances, Output, Pass, visits
from astport.passes.file import File
from astport.target.behaviour import BEHAVIOUR, HALVES
from astport.target.catalog import Kind
from astport.target.target import Target
from astport.tree.nodes import Call, Conversion, Node, OperatorCall, Origin
from astport.tree.types import UNKNOWN, Type

_DATA = BEHAVIOUR["intrinsics"]
_MISSING: dict[str, list[str]] = _DATA["missing-overloads"]
_NOT_ON_THE_HOST = {name + suffix for name in _DATA["added-math"] for suffix in ("", "f")}
_DOUBLE_ONLY = {*_DATA["added-math"], *_DATA["double-only"]}
_WRONG_COMPARISONS: dict[str, list[str]] = _DATA["wrong-comparisons"]
_DETOURS = {(given, wanted): function for given, wanted, function in _DATA["casts"]}


def _as_written(value: Node) -> Type:
    while isinstance(value, Conversion) and not value.is_explicit:
        value = value.children[0]
    return value.type.value


def _first_may_be(call: Call, types: list[str]) -> bool:
    """Whether the first argument, or what it points to, may have one of these types."""
    kind = _as_written(call.arguments[0]) if call.arguments else UNKNOWN
    kind = kind.pointee or kind
    return not call.is_typed or kind.is_dependent or kind.name in types


@visits(Call, *_MISSING, *_NOT_ON_THE_HOST, *_DOUBLE_ONLY, instances=Instances.MAY_DIFFER)
def add_overloads(file: File, call: Call) -> Iterator[Output]:
    if call.word in _MISSING:
        header = "device/intrinsic_overloads.h" if _first_may_be(call, _MISSING[call.word]) else ""
    else:
        is_on_the_host = call.word in _NOT_ON_THE_HOST and not call.context.is_device_only
        is_for_float = call.word in _DOUBLE_ONLY and _first_may_be(call, ["float"])
        header = "math/host_and_float_overloads.h" if is_on_the_host or is_for_float else ""
    if header and file.is_cuda:
        yield Fix(f"HIP lacks an overload of `{call.word}`", (), (header,))
        yield Claim(file.word_span(call.at))


@visits(OperatorCall, *chain(*_WRONG_COMPARISONS.values()), instances=Instances.MAY_DIFFER, is_site=False)
def compare_as_cuda(file: File, comparison: OperatorCall) -> Iterator[Fix]:
    types = [each.type.value for each in comparison.children]
    is_wrong = any(comparison.name in _WRONG_COMPARISONS.get(each.name, ()) for each in types)
    # With no AST, the type of `auto` or of a call's result is not known.
    if not is_wrong and all(each.is_dependent for each in types) and not file.tree.is_parsed(comparison.at):
        is_wrong = comparison.name in ("<=", ">=") and file.has_type(HALVES)
    is_own = comparison.declaration and comparison.declaration.origin is Origin.PROJECT
    if is_wrong and not is_own and file.is_cuda:
        yield Fix("HIP compares halves otherwise than CUDA", (), ("half/comparison_operators.h",))


@visits(Conversion, instances=Instances.MAY_DIFFER)
def detour_cast(file: File, cast: Conversion) -> Iterator[Output]:
    operand = cast.children[0]
    if not (detour := _DETOURS.get((operand.type.value.name, cast.type.name))):
        return
    reason = f"HIP cannot make a `{cast.type.name}` from a `{operand.type.value.name}`"
    written = file.value_of(cast)
    if written and not file.is_generic(cast):
        needs = ("half/bfloat16_conversions.h",) if detour.startswith("astport") else ()
        yield Fix(reason, wrap(written.span, f"{detour}(".encode(), b")"), needs)
    elif written and (target := file.destination(written).spelling):
        yield Fix(
            reason, wrap(written.span, b"astport::cast_operand<%s>(" % target, b")"), ("half/cast_operand.h",)
        )
    else:
        message = f"{reason}, and this text does not name the type that it converts to"
        yield file.source.finding(
            codes.SIGNATURE_DIFFERS, file.word_span(cast.at), cast.type.name, message, "Write the cast out."
        )


def _half_words(target: Target) -> Iterator[str]:
    """The types, and the functions that may give one to an `auto`."""
    yield from HALVES
    yield from (
        each.name for each in target.catalog.of_library("half") if each.kind in (Kind.TYPE, Kind.FUNCTION)
    )


PASS = Pass(
    "intrinsics",
    "Adds the overloads of intrinsics that HIP lacks",
    (detour_cast, add_overloads, compare_as_cuda),
    walks_all_for=_half_words,
)
