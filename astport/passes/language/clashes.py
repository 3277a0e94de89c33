"""Keeps a project's own declarations apart from those that HIP has and CUDA does not."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Fix
from astport.passes.base import Instances, Pass, Token, visits
from astport.passes.file import File
from astport.passes.language.preference import prefer
from astport.target.behaviour import BEHAVIOUR, HALVES
from astport.tree.nodes import Function

_DATA = BEHAVIOUR["clashes"]
_ATOMICS = [name + scope for name in _DATA["atomics"] for scope in ("", "_system")]


@visits(Function, instances=Instances.MAY_DIFFER)
def prefer_own(file: File, function: Function) -> Iterator[Fix]:
    """A free function that HIP may have with the same parameters becomes a separate one, which wins."""
    types = [each.type.value for each in function.parameters]
    if function.word in _ATOMICS:
        target = types[0].pointee if types else None
        # A type that the token parser cannot resolve may be any of them.
        is_rival = target is not None and (
            target.name in _DATA["atomic-types"] or not (function.is_typed or file.is_known(target))
        )
    else:
        # A project may write operators on halves if it switches CUDA's off.
        is_on_halves = (
            function.word.startswith("operator") and types and all(each.name in HALVES for each in types)
        )
        is_rival = bool(is_on_halves) or (
            function.word in _DATA["only-in-hip"] and function.context.on_device
        )
    is_plain = not function.is_member and not function.context.is_template
    if is_rival and is_plain and file.is_cuda and function.at not in file.untaken:
        yield from prefer(file, function, f"HIP has its own `{function.word}`")


@visits(Function, *_DATA["of-two-numbers"], instances=Instances.MAY_DIFFER)
def allow_math_overloads(file: File, function: Function) -> Iterator[Fix]:
    if file.is_cuda and any(each.type.value.name in HALVES for each in function.parameters):
        yield Fix("HIP's math templates reject a half", (), ("half/allow_math_overloads.h",))


@visits(Token, *_DATA["leaked-macros"])
def undefine_leaked_macro(file: File, token: Token) -> Iterator[Fix]:
    if file.is_cuda and not any(name.encode() in file.macros.by_name for name in _DATA["leaked-macros"]):
        yield Fix(f"HIP defines `{token.name}` as a macro", (), ("runtime/undefine_macros.h",))


PASS = Pass(
    "clashes",
    "Keeps a project's own functions and names apart from HIP's",
    (prefer_own, allow_math_overloads, undefine_leaked_macro),
)
