"""Asks for the overloads and the conversions that HIP lacks, or has with other results than CUDA's."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from astport.model import Fix
from astport.passes.base import Claim, Instances, Output, Pass, visits
from astport.passes.device import half_conversions
from astport.passes.device.float_casts import clamp_negatives
from astport.passes.device.half_conversions import is_mended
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
# Each with the first ROCm in which it is right, if there is one.
_OTHER_RESULTS: dict[str, str] = {
    scope + name + suffix: until
    for name, until in (dict.fromkeys(_DATA["other-results"], "") | _DATA["other-results-until"]).items()
    for scope in ("", "std::")
    for suffix in ("", "f")
}
_ROUNDED_TWICE: dict[str, list[str]] = _DATA["rounded-twice"]


def _as_written(value: Node) -> Type:
    while isinstance(value, Conversion) and not value.is_explicit:
        value = value.children[0]
    return value.type.value


def _may_be(call: Call, position: int, types: list[str]) -> bool:
    """Whether an argument, or what it points to, may have one of these types."""
    kind = _as_written(call.arguments[position]) if call.arguments else UNKNOWN
    kind = kind.pointee or kind
    return not call.is_typed or kind.is_dependent or kind.name in types


@visits(Call, *_MISSING, *_NOT_ON_THE_HOST, *_DOUBLE_ONLY, instances=Instances.MAY_DIFFER)
def add_overloads(file: File, call: Call) -> Iterator[Output]:
    if call.word in _MISSING:
        header = "device/intrinsic_overloads.h" if _may_be(call, 0, _MISSING[call.word]) else ""
    else:
        is_on_the_host = call.word in _NOT_ON_THE_HOST and not call.context.is_device_only
        is_for_float = call.word in _DOUBLE_ONLY and _may_be(call, -1, ["float"])
        header = "math/host_and_float_overloads.h" if is_on_the_host or is_for_float else ""
    if header and file.is_cuda:
        yield Fix(f"HIP lacks an overload of `{call.word}`", (), (header,))
        yield Claim(file.word_span(call.at))


@visits(Call, *_OTHER_RESULTS, instances=Instances.MAY_DIFFER, is_site=False)
def mend_device_math(file: File, call: Call) -> Iterator[Fix]:
    is_wrong = not is_mended(file, _OTHER_RESULTS[call.word])
    if is_wrong and file.is_cuda and (call.context.on_device or file.in_macro(call.at)):
        yield Fix(f"HIP's `{call.word}` differs from CUDA's on the device", (), ("math/special_functions.h",))


@visits(Call, *_ROUNDED_TWICE, instances=Instances.MAY_DIFFER, is_site=False)
def round_once(file: File, call: Call) -> Iterator[Fix]:
    types = _ROUNDED_TWICE[call.word]
    # Where the types are unknown, only a file that names such a type is taken to pass one.
    if file.is_cuda and (call.type.name in types or (_may_be(call, 0, types) and file.has_type(types))):
        yield Fix(f"HIP's `{call.word}` on bfloat16 rounds twice", (), ("half/bfloat16_fma.h",))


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


def _half_words(target: Target) -> Iterator[str]:
    """The types, and the functions that may give one to an `auto`."""
    yield from HALVES
    yield from (
        each.name for each in target.catalog.of_library("half") if each.kind in (Kind.TYPE, Kind.FUNCTION)
    )


PASS = Pass(
    "intrinsics",
    "Adds the overloads and conversions that HIP lacks or gets wrong",
    (
        *half_conversions.VISITORS,
        clamp_negatives,
        mend_device_math,
        round_once,
        add_overloads,
        compare_as_cuda,
    ),
    walks_all_for=_half_words,
)
