"""Keeps a project's own declarations apart from those that HIP has and CUDA does not."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Finding, Fix, codes, insert
from astport.passes.base import Instances, Pass, Token, visits
from astport.passes.file import File
from astport.passes.language.preference import HEADER, prefer
from astport.target.behaviour import BEHAVIOUR, HALVES
from astport.tree.nodes import Entity, Function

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


@visits(Function, *_ATOMICS, instances=Instances.FIRST)
def prefer_own_template(file: File, function: Function) -> Iterator[Fix]:
    """A template loses to any plain function of HIP's, so each instantiation gets a plain forwarder."""
    written, forwarders = file.tree.syntax(function), set()
    if not (written and written.body and len(written.template or ()) == 1) or function.is_member:
        return
    for each in file.tree.instances(function):
        target = each.parameters[0].type.pointee if each.parameters else None
        if each.context.is_instantiation and target and target.name in _DATA["atomic-types"]:
            parameters = ", ".join(f"{one.type.name} p{at}" for at, one in enumerate(each.parameters))
            arguments = ", ".join(f"p{at}" for at in range(len(each.parameters)))
            forwarders.add(
                f" __device__ inline {each.type.name} ASTPORT_PREFERRED {each.word}({parameters})"
                f" {{ return {each.word}<{target.name}>({arguments}); }}"
            )
    is_done = b"ASTPORT_PREFERRED" in file.text(file.source.line_span(written.span.end - 1))
    if forwarders and not is_done:
        edit = insert(written.span.end, "".join(sorted(forwarders)).encode())
        yield Fix(f"HIP's own `{function.word}` would win over a template", (edit,), (HEADER,))


@visits(Function, *_DATA["of-two-numbers"], instances=Instances.MAY_DIFFER)
def allow_math_overloads(file: File, function: Function) -> Iterator[Fix]:
    if file.is_cuda and any(each.type.value.name in HALVES for each in function.parameters):
        yield Fix("HIP's math templates reject a half", (), ("half/allow_math_overloads.h",))


@visits(Token, *_DATA["leaked-macros"])
def undefine_leaked_macro(file: File, token: Token) -> Iterator[Fix]:
    if file.is_cuda and not any(name.encode() in file.macros.by_name for name in _DATA["leaked-macros"]):
        yield Fix(f"HIP defines `{token.name}` as a macro", (), ("runtime/undefine_macros.h",))


@visits(Token, *_DATA["leaked-types"])
def report_leaked_type(file: File, token: Token) -> Iterator[Finding]:
    own = file.tree.scopes.by_offset.get(token.at)
    if not (file.is_cuda and own and own.is_global and own.name == token.name):
        return
    builtin = _DATA["leaked-types"][token.name]
    may_be_same = builtin and (
        own.type.name == builtin or not file.is_known(own.type) or own.type.is_dependent
    )
    if own.entity is not Entity.MACRO and not (own.entity is Entity.TYPE and may_be_same):
        message = f"HIP's runtime header declares a global `{token.name}` too"
        yield file.source.finding(codes.NAME_COLLISION, token.span, token.name, message, "Rename yours.")


PASS = Pass(
    "clashes",
    "Keeps a project's own functions and names apart from HIP's",
    (prefer_own, prefer_own_template, allow_math_overloads, undefine_leaked_macro, report_leaked_type),
)
