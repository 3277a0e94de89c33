"""Keeps a project's own declarations apart from those that HIP has and CUDA does not."""

from __future__ import annotations

import re
from collections.abc import Iterator

from astport.model import Fix, display, insert
from astport.passes.base import Pass
from astport.semantics.declarators import declares, follows_a_type
from astport.semantics.halves import HALF_TYPES, names_a_half
from astport.semantics.operators import HEADER, PREFERRED
from astport.semantics.templates import head_start
from astport.semantics.view import View
from astport.target.catalog import Kind

# HIP has these for floating-point types and for `unsigned long` too.
_ATOMICS = tuple(
    b"atomic" + operation + scope
    for operation in b"Add Sub Min Max Exch CAS And Or Xor".split()
    for scope in (b"", b"_system")
)
_ONLY_IN_HIP = tuple(
    b"__lane_id __lanemask_lt __lanemask_gt __lanemask_eq __smid __clock __clock64 __bitextract_u32 "
    b"__bitextract_u64 __bitinsert_u32 __bitinsert_u64 powi powif atomicAddNoRet unsafeAtomicAdd "
    b"unsafeAtomicMin unsafeAtomicMax safeAtomicAdd safeAtomicMin safeAtomicMax".split()
)
_WITHOUT_ATOMICS = re.compile(
    rb"half|bfloat|complex|char|bool|short|int(8|16)_t|(float|double|int)[234]\b", re.I
)
_OF_TWO_NUMBERS = tuple(b"min max fmin fmax pow fmod fdim atan2 hypot copysign remainder nextafter".split())
_LEAKED_MACROS = (b"MASK1", b"MASK2", b"HW_ID")


def run(view: View) -> Iterator[Fix]:
    if "cuda" not in view.setting.languages:
        return
    source = view.source
    for name in source.find(*_ATOMICS, *_ONLY_IN_HIP):
        if _declares_a_rival(view, name):
            yield _prefer(view, name)
    yield from (_prefer(view, each) for each in source.find(b"operator") if _is_for_halves(view, each))
    if names_a_half(source) and _overloads_math(view):
        yield Fix("HIP's math templates reject a half", (), ("half/allow_math_overloads.h",), typed=False)
    leaked = [
        each for each in source.find(*_LEAKED_MACROS) if not view.platforms.amd_only(source.starts[each])
    ]
    if leaked and view.macros.by_name.keys().isdisjoint(_LEAKED_MACROS):
        reason = f"HIP defines `{display(source.words[leaked[0]])}` as a macro"
        yield Fix(reason, (), ("runtime/undefine_macros.h",), typed=False)


def _prefer(view: View, name: int) -> Fix:
    source = view.source
    edit = insert(source.starts[name], b" " * (not source.gaps[name]) + PREFERRED + b" ")
    return Fix(f"HIP has its own `{display(source.words[name])}`", (edit,), (HEADER,), typed=False)


def _is_for_halves(view: View, keyword: int) -> bool:
    """Whether this declares a free operator on halves alone, as a project may if it switches CUDA's off."""
    source = view.source
    if b"(" not in source.words[keyword + 2 : keyword + 4] or not follows_a_type(source, keyword):
        return False
    parameters = source.arguments(source.words.index(b"(", keyword + 2)) or ()
    types = [HALF_TYPES.intersection(source.run(each)) for each in parameters]
    return bool(types) and all(types) and _is_free_and_live(view, keyword)


def _is_free_and_live(view: View, name: int) -> bool:
    """Whether a function is no member and no template, and the port compiles it."""
    source, offset = view.source, view.source.starts[name]
    scope = source.scope_at(name)
    return (
        {b"template", PREFERRED}.isdisjoint(source.words[head_start(source, name) : name])
        and (scope is None or b"namespace" in source.words[head_start(source, scope.start) : scope.start])
        and not view.platforms.amd_only(offset)
        and offset not in view.untaken
    )


def _overloads_math(view: View) -> bool:
    """Whether this file declares a function of two numbers, or calls one that the project declares."""
    source = view.source
    own = {name.rpartition("::")[2].encode() for name, is_global in view.setting.declared if is_global}
    calls = (token for token in source.find(*_OF_TWO_NUMBERS) if source.words[token + 1] == b"(")
    return any(source.words[token] in own or declares(source, token, Kind.FUNCTION) for token in calls)


def _declares_a_rival(view: View, name: int) -> bool:
    """Whether a free device function is declared here that HIP may have with the same parameters."""
    source = view.source
    parameters = source.arguments(name + 1) if source.words[name + 1] == b"(" else None
    if parameters is None or not follows_a_type(source, name):
        return False
    head = source.words[head_start(source, name) : name]
    return (
        not {b"__device__", *view.macros.holding(b"__device__")}.isdisjoint(head)
        and not (parameters and _WITHOUT_ATOMICS.search(source.spelling(parameters[0][:-1])))
        and _is_free_and_live(view, name)
    )


PASS = Pass("clashes", "Keeps a project's own functions and names apart from HIP's", run)
