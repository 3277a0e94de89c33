"""Sends CUB and Thrust calls to astport's versions, where ROCm's answer may differ."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Finding, Fix, codes, insert, replace, wrap
from astport.passes.base import Instances, Output, Pass, visits
from astport.passes.file import File
from astport.target.behaviour import BEHAVIOUR
from astport.text.conditions import integer_value
from astport.tree.nodes import Call, NameUse, Node, OperatorCall, constant
from astport.tree.types import Type, TypeKind

_DATA = BEHAVIOUR["cub"]
_COLLECTIVES = "cub/collectives.h"
_ACCUMULATORS = "cub/accumulators.h"
_SORTS = [f"{owner}::{method}" for owner in _DATA["radix-sorts"] for method in _DATA["sort-methods"]]
_ANY_WIDTH = ("cub::WarpReduce", "cub::WarpScan")  # CUB demands a power of two of the others


def _to_astport(file: File, use: NameUse | Call, reason: str, header: str) -> Iterator[Fix]:
    if written := file.tree.written(NameUse, use.at):
        name = file.meaning(use).replace("cub::", "astport::", 1)
        yield Fix(reason, (replace(file.name_span(written), name.encode()),), (header,))


def _is_power_of_two(file: File, tokens: range) -> bool:
    """Whether a template argument surely is one."""
    text = file.source.spelling(tokens)
    use = file.tree.written(NameUse, file.source.starts[tokens.start]) if len(tokens) == 1 else None
    value = integer_value(text) or file.macros.integer(text) or (use and constant(use))
    return bool(value and not value & (value - 1))


@visits(NameUse, *_DATA["warp-collectives"], instances=Instances.FIRST)
def size_warp_collective(file: File, use: NameUse) -> Iterator[Fix]:
    source, name = file.source, file.meaning(use)
    arguments = source.template_arguments(source.token_at(use.at))
    if "32" not in file.context.warp_modes or not arguments:
        return
    before: list[str] = _DATA["warp-collectives"][name]
    omitted = before[len(arguments) :]
    reason = "CUB's default width is 32 lanes, and hipCUB's is the wavefront's"
    if len(arguments) > len(before):
        if name in _ANY_WIDTH and not _is_power_of_two(file, arguments[len(before)]):
            reason = "of a width that is no power of two, hipCUB fits only one group in a wavefront"
            yield from _to_astport(file, use, reason, _COLLECTIVES)
    elif "" in omitted or any(file.hides_commas(source.span(each)) for each in arguments):
        yield from _to_astport(file, use, reason, _COLLECTIVES)
    else:
        added = "".join(f", {each}" for each in (*omitted, "astport::warp_size"))
        yield Fix(reason, (insert(source.span(arguments[-1]).end, added.encode()),), ("warp/size.h",))


@visits(NameUse, "cub::BlockReduce", instances=Instances.FIRST)
def bound_valid_count(file: File, use: NameUse) -> Iterator[Fix]:
    """The default algorithm takes any count if the block's size is a power of two."""
    arguments = file.source.template_arguments(file.source.token_at(use.at))
    if arguments and not (len(arguments) == 2 and _is_power_of_two(file, arguments[1])):
        reason = "hipCUB may read past the block, if the count of valid items is larger"
        yield from _to_astport(file, use, reason, _COLLECTIVES)


@visits(NameUse, *_DATA["striped-by-wavefront"], instances=Instances.FIRST)
def report_stripes(file: File, use: NameUse) -> Iterator[Finding]:
    if "32" in file.context.warp_modes:
        name = file.meaning(use)
        message = f"`{name}` ranks equal digits by stripes across a wavefront in hipCUB, not across 32 lanes"
        advice = "Use `BlockRadixRank` on a blocked arrangement."
        yield file.source.finding(codes.MIXED_WARP_WIDTHS, file.word_span(use.at), name, message, advice)


@visits(NameUse, *_DATA["radix-sorts"], instances=Instances.FIRST)
def mend_sort(file: File, use: NameUse) -> Iterator[Fix]:
    yield Fix("rocPRIM loses keys when it sorts on their last bits alone", (), ("cub/radix_sort.h",))


def _item_type(argument: Node) -> Type:
    """The type of a value, or of what a pointer or a double buffer points to."""
    kind = argument.type.value
    return kind.pointee or (kind.arguments[0] if kind.name.startswith("cub::DoubleBuffer<") else kind)


def _is_size_in_bits(file: File, value: Node) -> bool:
    """Whether it is `8 * sizeof(...)`, of which a node does not hold the value."""
    is_product = isinstance(value, OperatorCall) and value.name == "*" and 8 in map(constant, value.children)
    return is_product and b"sizeof" in file.source.words_in(value.span)


@visits(Call, *_SORTS, instances=Instances.MAY_DIFFER)
def sort_bits_of_floats(file: File, call: Call) -> Iterator[Output]:
    key = _item_type(call.arguments[2]) if call.is_typed and len(call.arguments) > 2 else None
    if key is None or key.kind is not TypeKind.FLOATING:
        return
    name, rest = file.meaning(call), call.arguments[3:]
    is_segmented = name.startswith("cub::DeviceSegmented")
    count = next((at for at, each in enumerate(rest) if each.type.value.kind is TypeKind.INTEGER), len(rest))
    # A segmented sort takes the count of segments and their two offsets before the bits.
    bits = zip(rest[count + (4 if is_segmented else 1) :], (0, 8 * key.size), strict=False)
    others = {
        constant(each) for each, whole in bits if constant(each) != whole and not _is_size_in_bits(file, each)
    }
    if others and not is_segmented:
        reason = "rocPRIM refuses to sort on a part of a floating-point key"
        yield from _to_astport(file, call, reason, "cub/float_sort.h")
    elif others - {None}:
        message = f"`{name}` cannot sort on a part of a floating-point key in ROCm {file.catalog.rocm}"
        advice = "Sort on all the bits, or on integer keys."
        yield file.source.finding(codes.HIP_UNSUPPORTED, file.word_span(call.at), name, message, advice)


@visits(Call, *_DATA["accumulating"], instances=Instances.MAY_DIFFER)
def keep_accumulator(file: File, call: Call) -> Iterator[Fix]:
    positions = _DATA["accumulating"][file.meaning(call)]
    types = [_item_type(call.arguments[at]) for at in positions if at < len(call.arguments)]
    is_out_of_place = len(types) == len(positions) and call.arguments[3].type.value.pointee
    is_same = is_out_of_place and len({each.name for each in types}) == 1 and not types[0].is_dependent
    if not is_same:
        yield from _to_astport(file, call, "hipCUB accumulates in another type", _ACCUMULATORS)


@visits(Call, "thrust::reduce", instances=Instances.OPTIONAL)
def widen_operator(file: File, call: Call) -> Iterator[Output]:
    """An operator such as `plus<>` takes its type from its operands."""
    operands = file.arguments(call) if call.is_typed else None
    if not operands or len(operands) < 4:
        return
    last, first, operator = (each.value.type.value for each in operands[-3:])
    is_generic = operator.name.endswith(("<>", "<void>"))
    if is_generic and first.is_number and not any(part.name == first.name for part in last.parts()):
        edits = wrap(operands[-1].span, f"astport::widened<{first.name}>(".encode(), b")")
        yield Fix("rocThrust would accumulate in the items' type", edits, (_ACCUMULATORS,))


PASS = Pass(
    "cub",
    "Keeps the answers of CUB and Thrust where hipCUB's and rocThrust's differ",
    (
        size_warp_collective,
        bound_valid_count,
        report_stripes,
        mend_sort,
        sort_bits_of_floats,
        keep_accumulator,
        widen_operator,
    ),
)
