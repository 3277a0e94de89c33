"""Sends libcu++'s `cuda::std` to its stand-in, and reports the calls that the device cannot make there."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from astport.model import Finding, Fix, codes, insert, replace
from astport.passes.base import Claim, Instances, Pass, Token, visits
from astport.passes.file import File
from astport.target.behaviour import BEHAVIOUR
from astport.text import Source
from astport.tree.nodes import Call, Function, NameUse, Role, Variable, descendants

_DATA = BEHAVIOUR["libcudacxx"]


# A row for it in the catalog would have the walk enter every statement with a `std`.
@visits(Token, "cuda")
def rename_std(file: File, token: Token) -> Iterator[Fix]:
    words, at = file.source.words, token.index
    is_opened = words[at - 1] == b"namespace" and words[at - 2] != b"using"
    if words[at + 1 : at + 3] == [b"::", b"std"] and not is_opened:
        edit = replace(file.source.span(range(at, at + 3)), b"astport::cuda_std")
        yield Fix("ROCm has no libcu++", (edit,), ("libcudacxx/std.h",))


@visits(Token, *_DATA["replaced"])
def qualify_replaced(file: File, token: Token) -> Iterator[Fix]:
    """After `using namespace cuda::std`, the name would mean both the stand-in's and the C++ library's."""
    source, scopes = file.source, file.tree.scopes
    is_unqualified = source.is_compiled(token.index) and source.before(token.index) not in (
        b"::",
        b".",
        b"->",
    )
    is_own = token.at in scopes.by_offset or scopes.lookup(token.name, token.at)
    if "cuda::std" in scopes.used_namespaces and is_unqualified and not is_own:
        yield Fix(f"`{token.name}` would be ambiguous", (insert(token.at, b"astport::cuda_std::"),))


@visits(Variable, instances=Instances.FIRST)
def allow_shared(file: File, variable: Variable) -> Iterator[Claim]:
    """clang rejects a __shared__ variable of libcu++'s type, for its constructor. The stand-in has none."""
    if variable.declaration and variable.declaration.is_shared:
        names = (
            part.name.partition("<")[0]
            for each in (variable, file.tree.syntax(variable))
            if each
            for part in each.type.parts()
        )
        if any(
            symbol and symbol.compat and symbol.library == "libcudacxx"
            for symbol in map(file.catalog.get, names)
        ):
            yield Claim(file.word_span(variable.at), only_errors=True)


def _public_name(call: Call) -> str:
    """A method is named by its object's class, not by the base class that declares it."""
    match call.children[0]:
        case NameUse(role=Role.MEMBER, children=[owner]) if call.name.startswith("cuda::"):
            kind = owner.type.value
            return f"{(kind.pointee or kind).name.partition('<')[0]}::{call.word}"
    return call.name


def _is_host_only(file: File, call: Call) -> bool:
    name, standards = _public_name(call), file.context.standards
    if name == "cuda::std::get" and call.arguments:
        return call.arguments[0].type.value.name.partition("<")[0] in _DATA["checked-by-get"]
    return (
        name in _DATA["host-only"]
        or (name in _DATA["host-only-before-20"] and min(standards) < 20)
        or (name in _DATA["host-only-from-20"] and max(standards) >= 20)
    )


@visits(Source)
def report_host_only(file: File, source: Source) -> Iterator[Finding]:
    """By file, since subscribing to `get` and `value` would cost every project time."""
    functions = chain(*file.tree.groups(Function)) if _names_libcudacxx(file) else ()
    own = (
        each for each in functions if each.context.is_device_only and each.context.path == str(source.path)
    )
    for call in (call for each in own for call in descendants(each, Call) if _is_host_only(file, call)):
        if file.is_first(codes.HIP_UNSUPPORTED, call.at) and not file.platforms.nvidia_only(call.at):
            name = _public_name(call)
            message = f"the stand-in for `{name}` works only on the host"
            advice = "Compile this unit as C++20." if name in _DATA["host-only-before-20"] else ""
            yield source.finding(codes.HIP_UNSUPPORTED, file.word_span(call.at), name, message, advice)


def _names_libcudacxx(file: File) -> bool:
    aliased = (name for _, name in file.context.namespace_aliases)
    return bool(file.source.find(b"cuda")) or any(name.startswith("cuda::") for name in aliased)


PASS = Pass(
    "libcudacxx",
    "Ports libcu++'s cuda::std",
    (rename_std, qualify_replaced, allow_shared, report_host_only),
)
