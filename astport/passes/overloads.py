"""Makes calls reach the overload that they reached under nvcc: `min`, `max`, host math, vector operators."""

from __future__ import annotations

import re
from collections.abc import Iterator

from astport.model import Edit, Fix, insert, replace, wrap
from astport.passes.base import Output, Pass
from astport.semantics.operators import HEADER, PREFERRED, Operators
from astport.semantics.overloads import BEFORE_A_CALL
from astport.semantics.templates import head_start
from astport.semantics.twins import translated
from astport.semantics.view import View
from astport.text import is_identifier
from astport.text.facts import Category, Origin, Reference

_MIN_MAX = (b"min", b"max")
# nvcc includes <math.h>. With HIP's <cmath> alone, the host has these only for double, or not at all.
_MATH = tuple(
    b"isnan isinf isfinite signbit sqrt cbrt pow exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos "
    b"atan atan2 sinh cosh tanh erf erfc fabs floor ceil round trunc rint fmin fmax fmod fma hypot "
    b"copysign nextafter frexp ldexp modf".split()
)
# The C functions to which hip_runtime_api.h adds C++ overloads. CUDA's C headers have none.
_OVERLOADED_IN_HIP = re.compile(
    r"hip(Malloc(Async|FromPoolAsync|Managed|Pitch)?|Host(Alloc|Malloc)|GetSymbol(Address|Size)"
    r"|Memcpy(From|To)Symbol(Async)?|LaunchCooperativeKernel|OccupancyMaxActiveBlocksPerMultiprocessor\w*)"
)
_WANTS_ONE_FUNCTION = re.compile(rb"(?:(?P<type>decltype\()|(?:decltype\(|void\*[)>]\(?|auto\*?\w+=)&?)$")


def run(view: View) -> Iterator[Output]:
    if "cuda" in view.setting.languages:
        yield from _min_max(view)
        yield from _own_min_max(view)
        yield from _host_math(view)
    if view.setting.languages != ("hip",):
        yield from Operators(view).repairs()
    if "c" not in view.setting.languages:
        yield from _addresses(view)


def _min_max(view: View) -> Iterator[Fix]:
    for token in _free_calls(view, _MIN_MAX):
        references = view.facts.at(Reference, view.source.starts[token])
        is_the_toolkits = not references or any(each.origin is Origin.TOOLKIT for each in references)
        if is_the_toolkits and not _is_the_same_in_hip(view, token):
            yield Fix("HIP's `min` and `max` lack overloads that nvcc has", (), ("math/min_max.h",))
            return


def _is_the_same_in_hip(view: View, token: int) -> bool:
    """The host has them for int, and the device for any two arguments of one type."""
    arguments = view.call_arguments(token) or ()
    if len(arguments) != 2:
        return bool(arguments) and not any(word in view.macros.with_commas for word in view.source.index)
    types = {each.type.canonical for argument in arguments for each in argument.seen}
    is_known = all(argument.seen for argument in arguments) and not any(
        each.type.category is Category.DEPENDENT for argument in arguments for each in argument.seen
    )
    # A macro may also be used where this parse did not look.
    if not is_known or len(types) > 1 or view.source.macro_at(token):
        return False
    return types == {"int"} or view.is_device_only(view.source.starts[token])


def _own_min_max(view: View) -> Iterator[Fix]:
    """HIP has `template <class T> __device__ T min(T, T)`. A project's own must differ from it, and win."""
    source = view.source
    on_device = {b"__device__", *view.macros.holding(b"__device__")}
    for name in source.find(*_MIN_MAX):
        if source.words[name + 1] != b"(" or source.scope_at(name) or source.directive_at(name):
            continue
        start = head_start(source, name)
        head = source.words[start:name]
        has_one_parameter = head[:2] == [b"template", b"<"] and head[4:5] == [b">"]
        is_free = head[-1:] not in ([b"::"], [PREFERRED])
        if has_one_parameter and is_free and not on_device.isdisjoint(head):
            edits = (
                insert(source.end(start + 3), b", class..."),
                insert(source.starts[name], PREFERRED + b" "),
            )
            yield Fix(
                f"HIP has a template `{source.words[name].decode()}` too", edits, (HEADER,), typed=False
            )


def _host_math(view: View) -> Iterator[Fix]:
    source = view.source
    for token in _free_calls(view, _MATH):
        if not view.is_device_only(source.starts[token]):
            if not any(include.name == b"math.h" for include in source.includes):
                reason = f"the host has `{source.words[token].decode()}` for float only with <math.h>"
                yield Fix(reason, (), ("<math.h>",), typed=False)
            return


def _addresses(view: View) -> Iterator[Fix]:
    """`(void*)&cuMemAlloc` and `decltype(cuMemAlloc)` name one function. In HIP a cast must choose it."""
    source = view.source
    for use in view.uses:
        symbol, name = use.symbol, use.written
        is_called = source.words[use.token + 1] == b"("
        if is_called or use.is_mixed or not _OVERLOADED_IN_HIP.fullmatch(symbol.twin or ""):
            continue
        head = b"".join(source.words[max(name.start - 8, 0) : name.start])
        found = _WANTS_ONE_FUNCTION.search(head)
        if not found or view.platforms.amd_only(source.starts[use.token]):
            continue
        plain = (symbol.twin_signatures or symbol.signatures)[0]
        pointer = translated(view.catalog, f"{plain.result} (*)({', '.join(plain.parameters)})")
        edits: tuple[Edit, ...]
        if found["type"]:
            edits = wrap(source.span(name), f"*static_cast<{pointer}>(".encode(), b")")
            edits += (replace(source.span(name.start - 2), b"__typeof__"),)  # decltype would give a reference
        else:
            address = range(name.start - head.endswith(b"&"), name.stop)
            edits = wrap(source.span(address), f"static_cast<{pointer}>(".encode(), b")")
        yield Fix(f"`{symbol.twin}` has overloads in C++", edits, typed=use.typed)


def _free_calls(view: View, names: tuple[bytes, ...]) -> Iterator[int]:
    """The calls that may go to a function of the global namespace."""
    source = view.source
    for token in source.find(*names):
        is_qualified = source.before(token) == b"::"
        before = source.before(token - is_qualified)
        offset = source.starts[token]
        if (
            source.after(token) == b"("
            and before not in (b".", b"->")
            and not (is_qualified and before == b">" and not source.gaps[token - 1])
            and (before in BEFORE_A_CALL or not is_identifier(before))
            and not ((macro := source.macro_at(token)) and token not in macro.body)
            and not view.platforms.amd_only(offset)
            and not view.platforms.nvidia_only(offset)
        ):
            yield token


PASS = Pass(
    "overloads",
    "Keeps nvcc's `min` and `max`, and a project's vector operators",
    run,
    (*_MIN_MAX, b"operator"),
)
