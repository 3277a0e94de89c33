"""The part of the pass `intrinsics` that converts from and to half and bfloat16 as CUDA does."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import NamedTuple

from astport.model import Finding, Fix, codes, wrap
from astport.passes.base import Instances, Output, visits
from astport.passes.file import File
from astport.target.behaviour import BEHAVIOUR, HALVES
from astport.target.catalog.table import parse_version
from astport.text import Source
from astport.tree.nodes import (
    ASSIGNMENTS,
    DEVICE,
    HOST,
    Call,
    Conversion,
    Function,
    InitList,
    Literal,
    NameUse,
    Node,
    OperatorCall,
    Variable,
    constant,
)
from astport.tree.types import TypeKind

_DATA = BEHAVIOUR["intrinsics"]
_HALF, _RAW = "__half", "__half_raw"
_AS_CONST_RAW = f"static_cast<const {_RAW}&>"
_WRITES = frozenset(map(str.encode, (*ASSIGNMENTS, "++", "--")))
_WRITES_NEXT = (b"++", b"--", b"&")
_HELPERS = "half/cast_operand.h"
_REASON = "HIP lacks this conversion of a half or a bfloat16, or has it with other results"


class _Detour(NamedTuple):
    """What the operand of a conversion goes through: a cast, or one of CUDA's functions."""

    through: str
    is_missing: bool = False  # HIP's conversion does not compile
    until: str = ""  # the first ROCm whose conversion is right
    language: str = ""  # the only one in which it is wrong


_DETOURS = {
    (row["from"], row["to"]): _Detour(
        row["through"], row.get("missing", False), row.get("until", ""), row.get("in", "")
    )
    for row in _DATA["casts"]
} | {
    (narrow, integer): _Detour(f"__{stem}2{label}_rz")
    for narrow, stem in _DATA["clamped"]["from"].items()
    for integer, label in _DATA["clamped"]["to"].items()
}


def is_mended(file: File, until: str) -> bool:
    """Whether the target is past a fault that lasts until this release of ROCm. With none, it lasts."""
    return bool(until) and parse_version(file.catalog.rocm) >= parse_version(until)


def _survives_float(operand: Node) -> bool:
    """Whether this is a constant that rounds to the same half or bfloat16 by way of float."""
    while isinstance(operand, OperatorCall) and operand.name == "-" and len(operand.children) == 1:
        operand = operand.children[0]
    value = operand.value if isinstance(operand, Literal) else constant(operand)
    if value is None or abs(value) > 1e38:
        return False
    packed = struct.pack("<f", value)
    may_be_on_a_tie = int.from_bytes(packed, "little") % (1 << 12) == 0
    return not may_be_on_a_tie or struct.unpack("<f", packed) == (value,)


def _is_assigned_on_both_sides(file: File, value: Node, written: Node | None) -> bool:
    """Whether a value is assigned in a function that clang compiles for the host and for the device."""
    parent = written and file.tree.parent(written)
    if not (file.is_cuda and isinstance(parent, OperatorCall) and parent.name == "="):
        return False
    function = next((each for each in file.tree.ancestors(parent) if isinstance(each, Function)), None)
    is_implied = function and (not function.name or b"constexpr" in function.specifiers)
    return bool(is_implied) or {HOST, DEVICE} <= value.context.spaces


def _detour(file: File, cast: Conversion) -> _Detour | None:
    operand = cast.children[0]
    given, wanted = operand.type.value, cast.type.name
    if detour := _DETOURS.get((given.name, wanted)):
        if detour.language not in ("", *file.context.languages):
            return None
        is_harmless = not detour.is_missing and given.is_number and _survives_float(operand)
        return None if is_mended(file, detour.until) or is_harmless else detour
    # HIP assigns an integer to a half on the device only, and a temporary `__half_raw` on the host only.
    is_integer = wanted == _HALF and given.kind is TypeKind.INTEGER
    is_raw = (given.name, wanted) == (_HALF, _RAW)
    if (is_integer or is_raw) and _is_assigned_on_both_sides(file, cast, file.value_of(cast)):
        return _Detour("static_cast<float>" if is_integer else _AS_CONST_RAW, is_missing=True)
    return None


def _writes_in_macro(file: File, written: Node) -> list[bool]:
    """If a value is the whole of a macro's argument, whether each use in the macro's body may change it."""
    call = file.tree.parent(written)
    if not isinstance(call, Call) or written not in call.arguments:
        return []
    position, most = call.arguments.index(written), list[bool]()
    for macro in file.macros.by_name.get(call.name.encode("latin-1"), ()):
        parameter = (macro.parameters or ())[: position + 1][-1:]
        words = [b"", *(word for word in macro.body if word not in (b"(", b")")), b""]
        places = (at for at, word in enumerate(words) if word in parameter and words[at - 1] != b"#")
        most = max(
            most, [words[at + 1] in _WRITES or words[at - 1] in _WRITES_NEXT for at in places], key=len
        )
    return most


def _wrapped(written: Node, function: bytes, *needs: str) -> Fix:
    return Fix(_REASON, wrap(written.span, function + b"(", b")"), needs)


def _through(file: File, written: Node, detour: _Detour) -> Fix:
    twin = file.catalog.get(detour.through)
    needs = [twin.compat] if twin and twin.compat else []
    return _wrapped(written, ((twin and twin.hip_name) or detour.through).encode(), *needs)


@visits(Conversion, instances=Instances.MAY_DIFFER)
def detour_cast(file: File, cast: Conversion) -> Iterator[Output]:
    if not (detour := _detour(file, cast)):
        return
    written = file.value_of(cast)
    uses = _writes_in_macro(file, written) if written else []
    # The macro's other uses of the argument may want it as it is.
    is_alone = len(uses) < 2
    if written and is_alone and not file.is_generic(cast):
        yield _through(file, written, detour)
    elif written and is_alone and (target := file.destination(written).spelling):
        yield _wrapped(written, b"astport::cast_operand<%s>" % target, _HELPERS)
    elif written and cast.type.kind is TypeKind.INTEGER and (is_alone or not any(uses)):
        yield _wrapped(written, b"astport::clamping", _HELPERS)
    else:
        fault = "is missing" if detour.is_missing else "may give another result"
        message = (
            f"HIP's conversion from `{cast.children[0].type.value.name}` to `{cast.type.name}` {fault}, "
            "and a macro or a template hides where to mend it"
        )
        code = codes.SIGNATURE_DIFFERS if detour.is_missing else codes.CALL_DIFFERS
        yield file.source.finding(
            code, file.word_span(cast.at), cast.type.name, message, "Write the cast out."
        )


@visits(InitList, instances=Instances.MAY_DIFFER)
def clamp_in_braces(file: File, braces: InitList) -> Iterator[Fix]:
    """The values of a list have no node for their conversions."""
    for at, (value, member) in enumerate(zip(braces.children, braces.members, strict=False)):
        detour = (
            _DETOURS.get((value.type.value.name, member.name)) if member.kind is TypeKind.INTEGER else None
        )
        written = file.tree.syntax(braces) if detour else None
        if detour and written and len(written.children) == len(braces.children):
            item = written.children[at]
            yield (
                _wrapped(item, b"astport::clamping", _HELPERS)
                if file.is_generic(braces)
                else _through(file, item, detour)
            )


@visits(InitList, instances=Instances.FIRST)
def keep_raw_bits(file: File, braces: InitList) -> Iterator[Fix]:
    """In `__half_raw{0x3c00}` CUDA takes the value as bits, and HIP as a number."""
    kind = braces.type if braces.is_typed else file.destination(braces).type
    places = [0] if kind.name == _RAW else [run.first for run in braces.runs if run.member.name == _RAW]
    if places and (written := file.tree.syntax(braces)) and len(written.slots) == len(braces.children):
        for at in places[: len(written.slots)]:
            if braces.children[at].type.value.kind is TypeKind.INTEGER and not written.designators[at]:
                edits = wrap(written.slots[at], b"astport::half_bits(", b")")
                yield Fix("HIP's `__half_raw` takes a number, not its bits", edits, ("half/conversions.h",))


@visits(NameUse, _RAW, instances=Instances.FIRST)
def assign_made_raw(file: File, use: NameUse) -> Iterator[Fix]:
    """`h = __half_raw{bits}` and the same with a cast assign a temporary too."""
    for written in file.tree.starting_at(use.span.start):
        is_made = isinstance(written, InitList | Conversion) and written.type.name == _RAW
        if is_made and _is_assigned_on_both_sides(file, use, written):
            yield _wrapped(written, _AS_CONST_RAW.encode())


@visits(Source)
def report_constants(file: File, source: Source) -> Iterator[Finding]:
    since = _DATA["constexpr-since"]
    if is_mended(file, since) or not file.has_type(HALVES):
        return
    for variable in file.tree.all_written(Variable):
        kind = (variable.type.pointee if variable.type.kind is TypeKind.ARRAY else None) or variable.type
        is_made = any(each.children or not isinstance(each, InitList) for each in variable.children)
        if b"constexpr" in variable.specifiers and kind.name in HALVES and is_made:
            message = f"ROCm {file.catalog.rocm} cannot make a `{kind.name}` in a constant expression"
            advice = f"Keep the bits in the constant, or target ROCm {since}."
            yield source.finding(
                codes.SIGNATURE_DIFFERS, file.word_span(variable.at), kind.name, message, advice
            )


VISITORS = (detour_cast, clamp_in_braces, keep_raw_bits, assign_made_raw, report_constants)
