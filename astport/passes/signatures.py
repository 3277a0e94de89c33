"""Adapts a call to a twin that takes other arguments, or says that it cannot be done."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from astport.model import Edit, Finding, Fix, Span, codes, display, insert, replace, wrap
from astport.passes.base import Output, Pass
from astport.semantics.launches import Operand
from astport.semantics.parameters import Bridge, Shape, bridges, converts, is_generic
from astport.semantics.twins import needs_of, needs_of_hidden_call, translated
from astport.semantics.uses import Use
from astport.semantics.view import View
from astport.target.catalog import Kind, Signature, Status, Symbol
from astport.target.catalog.declare import LEGACY_MARK
from astport.target.catalog.signature import is_arithmetic
from astport.text.facts import Call, Category, Type


class Detour(NamedTuple):
    """Another function that takes the arguments which the usual twin does not."""

    twin: str
    compat: str = ""
    null_argument: int | None = None  # one that the twin cannot do anything with


_OVERLOADS = "runtime/call_adapters.h"
# By the CUDA function, and the last parameter of the overload.
_DETOURS = {
    ("cudaEventCreate", "unsigned int"): Detour("hipEventCreateWithFlags"),
    ("cudaGraphInstantiate", "unsigned long long"): Detour("hipGraphInstantiateWithFlags"),
    ("cudaGraphExecUpdate", "cudaGraphExecUpdateResultInfo *"): Detour(
        "astport::graph_exec_update", _OVERLOADS
    ),
    ("cudaMemAdvise", "struct cudaMemLocation"): Detour("astport::mem_advise", _OVERLOADS),
    ("cudaMemPrefetchAsync", "cudaStream_t"): Detour("astport::mem_prefetch_async", _OVERLOADS),
    ("cuOccupancyMaxPotentialBlockSize", "int"): Detour(
        "astport::occupancy_max_potential_block_size", _OVERLOADS, 3
    ),
}
_TAG_KEYWORDS = (b"struct", b"class", b"union", b"enum")
_TYPEDEF_OF_TAG = re.compile(r"typedef ((?:struct|union|enum) \S+) \*?(\w+)$")
_NULLS = ([b"0"], [b"NULL"], [b"nullptr"])
_CAST_TO_VOID = re.compile(rb"(\(|reinterpret_cast<)(const)?void(const)?\*[)>]")
_COMPUTE_TYPES = {
    b"CUDA_R_16F": b"HIPBLAS_COMPUTE_16F",
    b"CUDA_R_32F": b"HIPBLAS_COMPUTE_32F",
    b"CUDA_R_64F": b"HIPBLAS_COMPUTE_64F",
    b"CUDA_R_32I": b"HIPBLAS_COMPUTE_32I",
}


def run(view: View) -> Iterator[Output]:
    for use in view.uses:
        if use.symbol.kind is Kind.TYPE and view.source.words[use.written.start - 1] in _TAG_KEYWORDS:
            yield from _retag(view, use)
        is_ours = not use.is_mixed and not view.platforms.amd_only(view.source.starts[use.token])
        if not is_ours or not _may_differ(use.symbol):
            continue
        arguments = view.call_arguments(use.token)
        has_template_arguments = view.source.words[use.token + 1] == b"<"
        if has_template_arguments and (needs := needs_of_hidden_call(use.symbol)):
            yield Fix(f"`{use.symbol.twin}` is no template", (), needs, use.typed)
        elif arguments is not None and _stand_apart(view, arguments):
            yield from _Call(view, use, arguments).adapt()
        else:
            yield from _hidden_call(view, use)
    yield from _headers_that_cuda_brought(view)


def _hidden_call(view: View, use: Use) -> Iterator[Output]:
    """A macro hides the arguments, so they cannot be edited. The parse still tells whether they need it."""
    source, symbol = view.source, use.symbol
    name = range(use.token, use.token + 1)
    is_a_value = (
        source.after(use.token) in (b"", b";", b",", b")", b"}", b">") and source.before(use.token) != b"::"
    )
    if "hipblasHalf" in symbol.twin_declaration and is_a_value and "c" not in view.setting.languages:
        edits = wrap(source.span(use.written), b"ASTPORT_TAKING_HALVES(", b")")
        yield Fix(
            f"`{symbol.twin}` takes halves as integers", edits, ("libraries/blas_half_pointers.h",), use.typed
        )
        return
    calls = view.facts.at(Call, source.starts[use.token])
    unseen = ([Operand(name, (argument,)) for argument in call.arguments] for call in calls)
    must_change = any(next(_Call(view, use, arguments).adapt(), None) for arguments in unseen)
    if (must_change or not use.typed) and (needs := needs_of_hidden_call(symbol)):
        yield Fix(f"`{symbol.twin}` lacks overloads of `{symbol.name}`", (), needs, use.typed)
    elif must_change:
        message = f"`{symbol.twin}` takes other arguments than `{symbol.name}`, and a macro hides them"
        advice = "Write the call out, or give the macro a parameter for each argument."
        yield source.finding(codes.SIGNATURE_DIFFERS, source.span(name), symbol.name, message, advice)


def _retag(view: View, use: Use) -> Iterator[Fix]:
    """`struct` cannot stand before a typedef's name, so name the struct itself, or drop the keyword."""
    source, symbol = view.source, use.symbol
    if found := _TYPEDEF_OF_TAG.match(symbol.twin_declaration):
        tag, twin = found.groups()
        text = twin if tag.endswith("{}") else tag
        edit = replace(source.span(range(use.written.start - 1, use.written.stop)), text.encode())
        yield Fix(f"`{twin}` is a typedef, and `{symbol.name}` is not", (edit,), needs_of(symbol), use.typed)


def _may_differ(symbol: Symbol) -> bool:
    differs = bool(symbol.twin_declaration) or LEGACY_MARK in symbol.declaration
    is_fetch = symbol.feature == "texture" and symbol.status is Status.SAME  # templates past comparing
    return symbol.kind is Kind.FUNCTION and bool(symbol.twin) and differs and not is_fetch


def _stand_apart(view: View, arguments: Sequence[Operand]) -> bool:
    """Whether each argument is one run of tokens, which no directive and no macro's comma cuts."""
    source, may_hide_commas = view.source, {b"__VA_ARGS__", b"...", *view.macros.with_commas}
    return all(
        each.tokens
        and not source.directives_in(each.tokens)
        and may_hide_commas.isdisjoint(source.words[token] for token in source.top_level(each.tokens))
        for each in arguments
    )


def _headers_that_cuda_brought(view: View) -> Iterator[Fix]:
    """cublas_v2.h declares `half` too, and its twin does not. A header's users may rely on that."""
    source, catalog = view.source, view.catalog
    includes = [each for each in source.includes if each.name not in view.setting.project_includes]
    headers = [(each, catalog.header(display(each.name))) for each in includes]
    present = {header.twin if header else display(each.name) for each, header in headers}
    for include, header in headers:
        if header is None or header.header is None or "c" in view.setting.languages:
            continue
        for lacking in header.header.split():
            if lacking not in present and (not view.setting.is_unit or _uses_names_of(view, lacking)):
                present.add(lacking)
                line = insert(include.directive.span.start, f"#include <{lacking}>".encode() + source.newline)
                yield Fix(f"`{header.name}` brings in the types of {lacking}, and its twin does not", (line,))


def _uses_names_of(view: View, hip_header: str) -> bool:
    symbols = filter(None, (view.catalog.get(display(word)) for word in view.source.index))
    homes = filter(None, (view.catalog.header(symbol.declared_in) for symbol in symbols))
    return any(home.twin == hip_header for home in homes)


class _Call:
    def __init__(self, view: View, use: Use, arguments: Sequence[Operand]) -> None:
        self._view = view
        self._source = view.source
        self._use = use
        self._symbol = use.symbol
        self._arguments = arguments
        self._is_c = "c" in view.setting.languages

    def adapt(self) -> Iterator[Output]:
        symbol = self._symbol
        candidates = self._overloads_called()
        twins = symbol.twin_signatures or _renamed(self._view, symbol)
        if self._is_c:  # which sees no template, nor the default arguments that come with one
            twins = [twin for twin in twins if "template" not in twin.qualifiers] or twins
            candidates = [each for each in symbol.signatures if each.accepts(len(self._arguments))]
        plans = [plan for cuda in candidates if (plan := self._best_plan(cuda, twins)) is not None]
        if plans:
            # Where tokens leave several overloads open, the casts suit each of them.
            edits, needs = max(plans, key=lambda plan: len(plan[0]))
            if edits:
                yield Fix(
                    f"`{symbol.twin}` takes other arguments than `{symbol.name}`",
                    edits,
                    needs,
                    self._use.typed,
                )
        elif candidates:
            yield self._detour(candidates[0]) or self._blocker(candidates[0], twins)

    def _overloads_called(self) -> list[Signature]:
        """The CUDA overloads that this call may mean: by count, then by the types that the AST gave."""
        fitting = [each for each in self._symbol.signatures if each.accepts(len(self._arguments))]
        exact = [each for each in fitting if self._has_parameters_of(each)]
        if self._symbol.status is Status.SAME:  # overloaded too richly for a guess
            return exact if all(operand.seen for operand in self._arguments) else []
        return exact or fitting

    def _has_parameters_of(self, overload: Signature) -> bool:
        return all(
            is_generic(parameter, overload) or _is_spelled(argument.parameter, parameter)
            for operand, parameter in zip(self._arguments, overload.parameters, strict=False)
            for argument in operand.seen
            if argument.parameter
        )

    def _best_plan(
        self, cuda: Signature, twins: Sequence[Signature]
    ) -> tuple[tuple[Edit, ...], tuple[str, ...]] | None:
        count = len(self._arguments)
        plans = []
        for twin in twins:
            passed = max(count, twin.required)
            needed = bridges(self._view.catalog, cuda, twin, passed)
            if needed is not None and twin.accepts(passed) and cuda.accepts(passed):
                edits = [*self._casts(needed, cuda, twin), *self._defaults(cuda, passed)]
                converts_type = any(b"astport::" in edit.text for edit in edits)
                plans.append((tuple(edits), ("libraries/blas_compute_type.h",) if converts_type else ()))
        return min(plans, key=lambda plan: len(plan[0]), default=None)

    def _defaults(self, cuda: Signature, passed: int) -> Iterator[Edit]:
        """Spell out the default arguments that CUDA has and the twin lacks."""
        omitted = cuda.defaults[len(self._arguments) - cuda.required : passed - cuda.required]
        if omitted:
            text = "".join(f", {translated(self._view.catalog, default)}" for default in omitted)
            yield insert(self._source.end(self._arguments[-1].tokens[-1]), text.encode())

    def _casts(self, needed: Sequence[Bridge], cuda: Signature, twin: Signature) -> Iterator[Edit]:
        for operand, bridge, wanted in zip(self._arguments, needed, twin.parameters, strict=False):
            if bridge is not Bridge.NOTHING and not self._is_null(operand):
                yield from self._cast(operand, bridge, Shape.of(wanted))

    def _is_null(self, operand: Operand) -> bool:
        literals = {argument.literal for argument in operand.seen}
        return literals == {"0"} or self._source.run(operand.tokens) in _NULLS

    def _cast(self, operand: Operand, bridge: Bridge, wanted: Shape) -> Sequence[Edit]:
        span, words = self._source.span(operand.tokens), self._source.run(operand.tokens)
        types = [argument.type for argument in operand.seen]
        if bridge is Bridge.COMPUTE_TYPE:
            return self._compute_type(span, words)
        if bridge is Bridge.ADDRESS_OF:
            is_address = types and all(each.canonical == "const void *" for each in types)
            return () if is_address else wrap(span, b"&(", b")")
        if bridge is Bridge.KERNEL:
            is_data = types and all(
                each.category is Category.POINTER and "(" not in each.canonical for each in types
            )
            if is_data or _CAST_TO_VOID.match(b"".join(words)):
                return ()
        elif types and all(_is_taken_as_it_is(each, wanted, bridge) for each in types):
            return ()
        if self._is_c:
            return wrap(span, f"({wanted})(".encode(), b")")
        if bridge is not Bridge.DROP_CONST:
            return wrap(span, f"reinterpret_cast<{wanted}>(".encode(), b")")
        if wanted.base == "void" and len(wanted.const) == 1 and not _are_void_pointers(types):
            return wrap(span, b"const_cast<void*>(static_cast<const void*>(", b"))")
        return wrap(span, f"const_cast<{wanted}>(".encode(), b")")

    def _compute_type(self, span: Span, words: list[bytes]) -> Sequence[Edit]:
        if len(words) == 1 and words[0] in _COMPUTE_TYPES:
            return [replace(span, _COMPUTE_TYPES[words[0]])]
        if len(words) == 1 and words[0].startswith((b"CUBLAS_COMPUTE_", b"HIPBLAS_")):
            return ()
        return wrap(span, b"astport::compute_type(", b")")

    def _detour(self, cuda: Signature) -> Fix | None:
        detour = _DETOURS.get((self._symbol.name, "".join(cuda.parameters[-1:])))
        if detour is None or (detour.compat and self._is_c):
            return None
        unusable = detour.null_argument
        if unusable is not None and not self._is_null(self._arguments[unusable]):
            return None
        edits = [replace(self._source.span(self._use.token), detour.twin.encode())]
        if not detour.compat:
            edits += self._defaults(cuda, len(cuda.parameters))
        needs = (detour.compat,) if detour.compat else ()
        return Fix(
            f"this overload of `{self._symbol.name}` is `{detour.twin}`", tuple(edits), needs, self._use.typed
        )

    def _blocker(self, cuda: Signature, twins: Sequence[Signature]) -> Finding:
        symbol = self._symbol
        ours, theirs = ", ".join(cuda.parameters), ", ".join(twins[0].parameters)
        if len(twins) == 1:
            message = f"`{symbol.name}` takes ({ours}), but `{symbol.twin}` takes ({theirs})"
        else:
            message = f"no overload of `{symbol.twin}` takes ({ours})"
        span = self._source.span(self._use.token)
        return self._source.finding(codes.SIGNATURE_DIFFERS, span, symbol.name, message)


def _renamed(view: View, symbol: Symbol) -> list[Signature]:
    """The twin's overloads, where they are those of cuBLAS's current interface."""
    current = (str(each) for each in symbol.signatures if each.qualifiers != LEGACY_MARK)
    return [Signature.parse(translated(view.catalog, text) or text) for text in current]


def _is_spelled(found: Type, parameter: str) -> bool:
    return Shape.of(parameter)[:2] in (Shape.of(found.spelling)[:2], Shape.of(found.canonical)[:2]) or (
        found.category is Category.INTEGER and is_arithmetic(parameter) and parameter.endswith("_t")
    )


def _is_taken_as_it_is(given: Type, wanted: Shape, bridge: Bridge) -> bool:
    if given.category not in (Category.POINTER, Category.ARRAY):
        return False
    shape = Shape.of(given.canonical)
    return (
        bool(shape.const)
        and (bridge is Bridge.DROP_CONST or shape.base == wanted.base)
        and converts(shape, wanted)
    )


def _are_void_pointers(types: Sequence[Type]) -> bool:
    return bool(types) and all(each.canonical == "const void *" for each in types)


PASS = Pass("signatures", "Adapts calls to twins that take other arguments", run, is_general=True)
