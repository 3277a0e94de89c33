"""Keeps a project's own declarations apart from those that HIP has and CUDA does not."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Finding, Fix, codes, insert, replace
from astport.passes.base import Instances, Pass, Token, visits
from astport.passes.file import File
from astport.passes.language.preference import HEADER, prefer
from astport.target.behaviour import BEHAVIOUR, HALVES
from astport.text import is_identifier
from astport.tree.nodes import Function, NameUse
from astport.tree.reader import KEYWORDS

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
    """Also for a project's macro of that name, which `#ifndef` would leave with HIP's value."""
    if file.is_cuda:
        yield Fix(f"HIP defines `{token.name}` as a macro", (), ("runtime/undefine_macros.h",))


@visits(NameUse, *_DATA["leaked-types"])
def watch_leaked_types(file: File, use: NameUse) -> Iterator[Fix]:
    """The subscription alone matters: it makes the parse say which of these names are the project's."""
    yield from ()


@visits(Token, *_DATA["leaked-types"])
def rename_own_global(file: File, token: Token) -> Iterator[Fix | Finding]:
    """HIP's `texture` cannot be hidden, so a project's global of that name becomes `own_texture`."""
    if (token.name, True) not in file.context.declared or not file.source.is_compiled(token.index):
        return
    builtin, own = _DATA["leaked-types"][token.name], dict(file.context.types).get(token.name)
    may_be_same = builtin and (not own or own.name == builtin or not file.is_known(own) or own.is_dependent)
    if may_be_same or token.name.encode() in file.macros.by_name or not _means_global(file, token):
        return
    reason, new = f"HIP declares a global `{token.name}` too", f"own_{token.name}".encode()
    if new not in file.source.index:
        yield Fix(reason, (replace(token.span, new),))
    else:
        yield file.source.finding(codes.NAME_COLLISION, token.span, token.name, reason, "Rename yours.")


def _means_global(file: File, token: Token) -> bool:
    """A constructor or a destructor has the name of its class."""
    name, source = token.name, file.source
    meant = [
        each.declaration for each in file.tree.at(NameUse, token.at) if each.is_typed and each.declaration
    ]
    if not meant and source.before(token.index) not in (b".", b"->"):
        declaration = file.tree.scopes.by_offset.get(token.at) or file.tree.scopes.lookup(name, token.at)
        scope = source.words[token.index - 2] if source.before(token.index) == b"::" else b""
        is_qualified = is_identifier(scope) and scope not in (name.encode(), *KEYWORDS)
        if declaration is None or is_qualified:
            return not is_qualified
        meant = [declaration]
    return any(
        (each.is_global and each.name == name) or each.name in (f"{name}::{name}", f"{name}::~{name}")
        for each in meant
    )


PASS = Pass(
    "clashes",
    "Keeps a project's own functions and names apart from HIP's",
    (
        prefer_own,
        prefer_own_template,
        allow_math_overloads,
        undefine_leaked_macro,
        watch_leaked_types,
        rename_own_global,
    ),
)
