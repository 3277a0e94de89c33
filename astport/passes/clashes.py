"""Keeps a project's own declarations apart from those that HIP has and CUDA does not."""

from __future__ import annotations

import re
from collections.abc import Iterator

from astport.catalog import Kind
from astport.model import Fix, display, insert
from astport.passes.base import Pass
from astport.semantics.declarators import declares, follows_a_type
from astport.semantics.halves import names_a_half
from astport.semantics.operators import HEADER, PREFERRED
from astport.semantics.templates import head_start
from astport.semantics.view import View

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
            edit = insert(source.starts[name], b" " * (not source.gaps[name]) + PREFERRED + b" ")
            yield Fix(f"HIP has its own `{display(source.words[name])}`", (edit,), (HEADER,), typed=False)
    if names_a_half(source) and _overloads_math(view):
        yield Fix("HIP's math templates reject a half", (), ("half_is_no_number.h",), typed=False)
    leaked = [
        each for each in source.find(*_LEAKED_MACROS) if not view.platforms.amd_only(source.starts[each])
    ]
    if leaked and view.macros.by_name.keys().isdisjoint(_LEAKED_MACROS):
        reason = f"HIP defines `{display(source.words[leaked[0]])}` as a macro"
        yield Fix(reason, (), ("leaked_macros.h",), typed=False)


def _overloads_math(view: View) -> bool:
    """Whether this file declares a function of two numbers, or calls one that the project declares."""
    source = view.source
    own = {name.rpartition("::")[2].encode() for name, is_global in view.setting.declared if is_global}
    calls = (token for token in source.find(*_OF_TWO_NUMBERS) if source.words[token + 1] == b"(")
    return any(source.words[token] in own or declares(source, token, Kind.FUNCTION) for token in calls)


def _declares_a_rival(view: View, name: int) -> bool:
    """Whether a free device function is declared here that HIP may have with the same parameters."""
    source = view.source
    offset = source.starts[name]
    parameters = source.arguments(name + 1) if source.words[name + 1] == b"(" else None
    if parameters is None or not follows_a_type(source, name) or source.before(name) == PREFERRED:
        return False
    head = source.words[head_start(source, name) : name]
    scope = source.scope_at(name)
    return (
        not {b"__device__", *view.macros.holding(b"__device__")}.isdisjoint(head)
        and b"template" not in head
        and (scope is None or b"namespace" in source.words[head_start(source, scope.start) : scope.start])
        and not (parameters and _WITHOUT_ATOMICS.search(source.spelling(parameters[0][:-1])))
        and not view.platforms.amd_only(offset)
        and offset not in view.untaken
    )


PASS = Pass("clashes", "Keeps a project's own functions and names apart from HIP's", run)
