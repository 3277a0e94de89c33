"""Asks for the overloads that HIP lacks, of intrinsics that it has, and avoids the casts that it lacks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from astport.model import Fix, wrap
from astport.passes.base import Output, Pass, Settled
from astport.semantics.halves import compares_halves
from astport.semantics.view import View
from astport.text.facts import Category, Construction, Origin, Reference

_NARROW = r"__half2?|__nv_bfloat162?"
# The types that HIP has no overload for, by function, as the first argument or as what it points to.
_MISSING_TYPES = {
    b"atomicAdd": rf"{_NARROW}|float[24]",
    b"atomicAdd_system": r"float[24]",
    b"atomicCAS": r"unsigned short",
    b"__ffs": r"long",
    b"__ffsll": r"^(?!(unsigned )?long long$)",
    b"__ldg": r"__nv_bfloat162?|ushort4",
    **{
        b"atomic" + operation + scope: r"(?<!unsigned )long long"
        for operation in (b"And", b"Or", b"Xor")
        for scope in (b"", b"_system")
    },
}
_ADDED_BY_CUDA = b"rsqrt rcbrt sinpi cospi sincospi erfcx erfinv erfcinv normcdf normcdfinv".split()
_NOT_ON_THE_HOST = {name + suffix for name in _ADDED_BY_CUDA for suffix in (b"", b"f")}
_DOUBLE_ONLY = {*_ADDED_BY_CUDA, b"sincos", b"exp10", b"cyl_bessel_i0", b"cyl_bessel_i1"}
_MATH = sorted(_NOT_ON_THE_HOST | _DOUBLE_ONLY)
# By the types from and to. A float holds a half or a bfloat16 exactly, so each rounds once.
_CAST_DETOURS = {
    ("__half", "__nv_bfloat16"): b"static_cast<float>",
    ("__nv_bfloat16", "__half"): b"static_cast<float>",
    **{(name, "__nv_bfloat16"): b"astport::ll2bfloat16_rn" for name in ("long", "long long")},
    **{(f"unsigned {name}", "__nv_bfloat16"): b"astport::ull2bfloat16_rn" for name in ("long", "long long")},
}


def run(view: View) -> Iterator[Output]:
    source = view.source
    yield from _half_casts(view)
    if "cuda" not in view.setting.languages:
        return
    for header, names, lacks in (
        ("device/intrinsic_overloads.h", _MISSING_TYPES, _lacks_overload),
        ("math/host_and_float_overloads.h", _MATH, _lacks_math),
    ):
        calls = [each for each in source.find(*names) if _calls_the_toolkit(view, each) and lacks(view, each)]
        if calls:
            yield Fix(f"HIP lacks an overload of `{source.words[calls[0]].decode()}`", (), (header,))
        yield from (Settled(source.span(call)) for call in calls)
    if compares_halves(source):
        yield Fix(
            "HIP compares halves otherwise than CUDA", (), ("half/comparison_operators.h",), typed=False
        )


def _half_casts(view: View) -> Iterator[Fix]:
    source = view.source
    for cast in view.facts.all(Construction):
        detour = _CAST_DETOURS.get((cast.source, cast.target))
        tokens = range(source.token_at(cast.offset), source.token_at(cast.end))
        is_whole = b")" not in (source.words[token] for token in source.top_level(tokens))
        if detour and tokens and is_whole and len(view.facts.at(Construction, cast.offset)) == 1:
            needs = ("half/bfloat16_conversions.h",) if detour.startswith(b"astport") else ()
            reason = f"HIP cannot make a `{cast.target}` from a `{cast.source}`"
            yield Fix(reason, wrap(source.span(tokens), detour + b"(", b")"), needs)


def _calls_the_toolkit(view: View, token: int) -> bool:
    source = view.source
    offset = source.starts[token]
    references = view.facts.at(Reference, offset)
    return (
        source.words[token + 1] == b"("
        and source.words[token - 1] not in (b".", b"->", b"define")
        and not (references and all(each.origin is Origin.PROJECT for each in references))
        and not view.platforms.amd_only(offset)
        and not view.platforms.nvidia_only(offset)
    )


def _first_argument_may_be(view: View, token: int, types: str) -> bool:
    """In a template, or where there is no AST, it may be anything."""
    arguments = view.call_arguments(token)
    seen = [each.type for each in arguments[0].seen] if arguments else []
    return not seen or any(
        each.category is Category.DEPENDENT or re.search(types, each.canonical) for each in seen
    )


def _lacks_overload(view: View, token: int) -> bool:
    return _first_argument_may_be(view, token, _MISSING_TYPES[view.source.words[token]])


def _lacks_math(view: View, token: int) -> bool:
    name = view.source.words[token]
    if name in _NOT_ON_THE_HOST and not view.is_device_only(view.source.starts[token]):
        return True
    return name in _DOUBLE_ONLY and _first_argument_may_be(view, token, r"^float$")


PASS = Pass(
    "intrinsics",
    "Adds the overloads of intrinsics that HIP lacks",
    run,
    (*_MISSING_TYPES, *_MATH, b"half", b"__half"),
)
