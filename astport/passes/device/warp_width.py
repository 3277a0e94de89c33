"""Finds where code says how wide it takes a warp to be: as wide as the hardware's, or 32 lanes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from astport.model import Span, display
from astport.passes.base import last_words
from astport.passes.call_graph import WARP, CallGraph, Spread, key_of
from astport.passes.context import Hint, WidthUse
from astport.passes.effects import TAKE_A_MASK, is_external
from astport.passes.platforms import Platforms
from astport.target.behaviour import BEHAVIOUR
from astport.target.profile import Profile
from astport.text import Source, is_identifier
from astport.text.conditions import integer_value
from astport.text.macros import Macros
from astport.tree.nodes import (
    Block,
    Call,
    Conversion,
    Function,
    NameUse,
    Node,
    OperatorCall,
    Return,
    Variable,
    constant,
    descendants,
    walk,
)
from astport.tree.reader import Syntax

_DATA = BEHAVIOUR["warp"]
_SHUFFLES = frozenset((*_DATA["shuffles"], *_DATA["sync-shuffles"]))
_BROADCASTS = ("__shfl", "__shfl_sync")
_WAVEFRONT = 64
_SIZES_FOR_64 = [
    b"%d%s" % (size, suffix) for size in (6, 63, *range(64, 1025, 64)) for suffix in (b"", b"u", b"U")
]
_FULL_MASK = 0xFFFFFFFF
_IN_GROUPS_OF_32 = {("%", 32), ("/", 32), ("&", 31), (">>", 5)}
# What ROCm declares, with masks of 64 bits, where HIP_ENABLE_WARP_SYNC_BUILTINS is defined.
HIP_SYNC_BUILTINS = frozenset((*_DATA["sync-shuffles"], *_DATA["give-a-mask"], "__all_sync", "__any_sync"))
WARP_WORDS = frozenset(map(str.encode, TAKE_A_MASK.union(_SHUFFLES, _DATA["give-a-mask"], ["warpSize"])))
WIDTH_QUERIES = frozenset(map(str.encode, ("warpSize", *_DATA["size-attributes"])))


class Shuffle(NamedTuple):
    lane: Node
    width: Node | None


def shuffle_of(node: Node) -> Shuffle | None:
    if not isinstance(node, Call) or node.word not in _SHUFFLES:
        return None
    lane, width, *_ = (*node.arguments[2 if node.word in TAKE_A_MASK else 1 :], None, None)
    return Shuffle(lane, width) if lane else None


def width_uses(platforms: Platforms, profile: Profile, parse: Callable[[], Syntax]) -> list[WidthUse]:
    """Where a file's own AMD code may take a warp to be a whole wavefront. It has no AST under CUDA."""
    source = platforms.source
    found = list(_named(source, (*_DATA["hardware-widths"], *profile.hardware_widths)))
    parse = cache(parse)
    if profile.warp_helpers:
        found += _hints(platforms, profile, parse)
    if platforms.has_hip_paths:
        syntax = parse()
        calls = (source.token_at(each.at) for each in _wavefront_wide(platforms, syntax))
        in_hip = (
            *_named(source, _DATA["hip-widths"]),
            *(WidthUse(source.span(token), display(source.words[token])) for token in calls),
            *_constants_of_64(platforms, syntax),
        )
        found += (each for each in in_hip if platforms.amd_only(each.span.start))
    return [
        each._replace(is_compiled=not platforms.waits_for_a_switch(each.span.start))
        for each in sorted(found, key=lambda each: each.span)
        if not platforms.nvidia_only(each.span.start)
    ]


def _named(source: Source, names: Iterable[str]) -> Iterator[WidthUse]:
    for name in names:
        word, qualifiers = name.rpartition(":")[2], 2 * name.count("::")
        for token in source.find(word.encode()):
            if b"".join(source.words[token - qualifiers : token + 1]) == name.encode():
                yield WidthUse(source.span(token), word)


def _hints(platforms: Platforms, profile: Profile, parse: Callable[[], Syntax]) -> Iterator[WidthUse]:
    """The uses of a library's warp helpers, and the first code that needs them at the hardware's width."""
    source = platforms.source
    for token in source.find(*map(str.encode, last_words(frozenset(profile.warp_helpers)))):
        name, span = _qualified_name(source, token), source.span(token)
        if name not in profile.helpers_as_written or source.before(token) in (b".", b"->"):
            continue
        own = parse().scopes.lookup(name, span.start) if "::" not in name else None
        if source.before(token) == b"define" or (own and own.is_global):
            yield WidthUse(span, name, is_certain=False, hint=Hint.OWN_HELPER)
        elif own is None and may_be_helper(source, token, name, profile):
            yield WidthUse(span, name, is_certain=platforms.amd_only(span.start), hint=Hint.HELPER)
    functions = source.find(*map(str.encode, last_words(frozenset(profile.wavefront_functions))))
    numbers = source.find(*_SIZES_FOR_64) if platforms.has_hip_paths else ()
    for token in [*functions, *(each for each in numbers if platforms.amd_only(source.starts[each]))][:1]:
        yield WidthUse(source.span(token), display(source.words[token]), is_certain=False, hint=Hint.WIDE)


def may_be_helper(source: Source, token: int, name: str, profile: Profile) -> bool:
    """A bare name must be a call or a template argument, in a file that names its namespace."""
    namespace = profile.helpers_as_written[name].rpartition("::")[0].rpartition(":")[2]
    if not namespace or "::" in name:
        return True
    return namespace.encode() in source.index and source.after(token) in (b"(", b"<", b">")


def _qualified_name(source: Source, last: int) -> str:
    first = last
    while source.before(first) == b"::" and is_identifier(source.before(first - 1)):
        first -= 2
    return display(b"".join(source.words[first : last + 1]))


def _wavefront_wide(platforms: Platforms, syntax: Syntax) -> Iterator[Call]:
    """The calls that span a wavefront, as nothing in their block or macro cuts it in halves."""
    branch_at = platforms.source.branch_at
    for root in syntax.roots:
        variables = (each for each in descendants(root, Variable) if each.children)
        initial = {each.at: constant(each.children[0]) for each in variables}
        for call in (each for each in descendants(root, Call) if platforms.amd_only(each.at)):
            shuffle, is_wide = shuffle_of(call), False
            if shuffle and shuffle.width:
                is_wide = constant(shuffle.width) == _WAVEFRONT
            elif shuffle and call.word not in _BROADCASTS:
                # A shorter step gives the same sums at either width.
                names = (each.declaration for each in descendants(shuffle.lane, NameUse))
                is_wide = WARP in (constant(shuffle.lane), *(initial.get(each.at) for each in names if each))
            elif shuffle or call.word in _DATA["wavefront-functions"]:
                *_, block = root, *(each for each in descendants(root, Block) if each.span.holds(call.at))
                leaves = (each for each in walk(block) if not each.children)
                beside = (constant(each) for each in leaves if branch_at(each.at) is branch_at(call.at))
                is_wide = {WARP - 1, WARP}.isdisjoint(beside)
            if is_wide:
                yield call


def _constants_of_64(platforms: Platforms, syntax: Syntax) -> Iterator[WidthUse]:
    """One that is 32 elsewhere is a width if the GPU's family chooses it, or if shuffles have no width."""
    shuffles = (
        shuffle_of(each) for root in syntax.roots for each in walk(root) if platforms.amd_only(each.at)
    )
    has_bare_shuffle = any(each and each.width is None for each in shuffles)
    local = {
        each.name
        for each in syntax.listed
        if isinstance(each, Variable) and each.declaration and not each.declaration.is_global
    }
    for name, values in _constants(platforms, syntax).items():
        has_32 = any(value == WARP for value, _ in values)
        for span in (span for value, span in values if value == _WAVEFRONT):
            branch = platforms.source.branch_at(span.start)
            tested = map(display, platforms.tested(branch.group) if branch else ())
            is_by_family = any(re.fullmatch(_DATA["gpu-families"], word) for word in tested)
            is_certain = has_32 and name not in local and (has_bare_shuffle or is_by_family)
            yield WidthUse(span, name, is_certain=is_certain, has_32=has_32, is_local=name in local)


def _constants(platforms: Platforms, syntax: Syntax) -> dict[str, list[tuple[int | None, Span]]]:
    """The values that each macro, variable or function without parameters has in the file's branches."""
    source = platforms.source
    found = defaultdict(list)
    for macro in source.macros:
        value = integer_value(source.spelling(macro.body).strip(b"() "))
        found[macro.name.decode("latin-1")].append((value, source.span(macro.directive.operands.start)))
    for node in syntax.listed:
        if isinstance(node, Variable) and node.children:
            found[node.word].append((constant(node.children[0]), node.name_span))
        elif isinstance(node, Function) and not node.parameters:
            results = (each.children[0] for each in descendants(node, Return) if each.children)
            found[node.word] += ((constant(each), each.span) for each in results)
    return found


class WidthFlow:
    """Follows a constant through the macros, variables and functions of the files that it is shown."""

    def __init__(self, use: WidthUse) -> None:
        self.names = {use.name}  # those that stand for it, or for a part of it, in any file
        self._has_32 = use.has_32

    def reaches_lanes(self, syntax: Syntax, macros: Macros) -> bool:
        """Whether a file gives it to a shuffle, or counts threads by it while another GPU has 32 for it."""
        self.names.update(each.decode("latin-1") for each in macros.holding(*map(str.encode, self.names)))
        graph, variables = (
            CallGraph(each for each in syntax.listed if isinstance(each, Function)),
            set[tuple[str, int]](),
        )
        for node in (each for root in syntax.roots for each in walk(root)):
            if (
                isinstance(node, Variable)
                and node.declaration
                and any(self._holds(each, variables) for each in node.children)
            ):
                variables.add(key_of(node.declaration))
                self.names.update([node.word] if node.declaration.is_global or node.type.is_const else [])
            elif isinstance(node, Function) and not node.parameters:
                results = (value for each in descendants(node, Return) for value in each.children)
                self.names.update(
                    [node.word] if any(self._holds(each, variables) for each in results) else []
                )
            elif (shuffle := shuffle_of(node)) and any(
                each and self._holds(each, variables) for each in shuffle
            ):
                return True
            elif self._has_32 and isinstance(node, OperatorCall) and node.name in ("%", "/", "&"):
                index, *sizes = node.children
                if (
                    any(self._holds(each, variables) for each in sizes)
                    and graph.spread(index) is Spread.THREAD
                ):
                    return True
        return False

    def _holds(self, value: Node, variables: Collection[tuple[str, int]]) -> bool:
        """Whether a value is the constant, or the constant lessened or halved."""
        match value:
            case NameUse() | Call():
                return value.word in self.names or bool(
                    value.declaration and key_of(value.declaration) in variables
                )
            case OperatorCall(name="-" | "/" | ">>", children=[left, right]):
                return constant(right) is not None and self._holds(left, variables)
        return isinstance(value, Conversion) and self._holds(value.children[0], variables)


def assumptions_of_32(
    function: Function, graph: CallGraph, constant: Callable[[Node], int | None]
) -> Iterator[tuple[Node, str]]:
    """Each place that counts on 32 lanes, with how it does. `constant` gives what is one on AMD too."""
    wide = {
        each
        for node in walk(function)
        if _takes_64_bits(node)
        for child in node.children
        for each in walk(child)
    }
    for node in walk(function):
        if isinstance(node, OperatorCall) and len(node.children) == 2:
            index, size = node.children
            if (node.name, constant(size)) in _IN_GROUPS_OF_32 and graph.spread(index) >= Spread.LANE:
                yield size, "this counts threads in groups of 32"
        if not isinstance(node, Call) or not is_external(node):
            continue
        if node.word in _DATA["give-a-mask"] and node not in wide:
            yield node, "this mask has a bit for each lane, so 32 bits may not hold it"
        if (
            node.word in TAKE_A_MASK
            and node.arguments
            and 0 < (constant(node.arguments[0]) or 0) < _FULL_MASK
        ):
            yield node.arguments[0], "this mask names lanes among the first 32 only"
        if (shuffle := shuffle_of(node)) and shuffle.width is None:
            variable = shuffle.lane.declaration if isinstance(shuffle.lane, NameUse) else None
            steps = (shuffle.lane, *(graph.values(variable) if variable else ()))
            if not {WARP // 2, WARP - 1}.isdisjoint(map(constant, steps)):
                yield node, "this shuffle's steps cover 32 lanes"


def _takes_64_bits(node: Node) -> bool:
    if isinstance(node, Call):
        return node.word in ("__popcll", "__ffsll", "__clzll")
    is_store = isinstance(node, Variable | Conversion) or node.name == "="
    return is_store and node.type.is_number and node.type.size == 8
