"""Sends libcu++'s `cuda::std` to its stand-in, and reports barriers that a wavefront could hang on."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Fix, codes, insert, replace
from astport.passes.base import Claim, Instances, Output, Pass, Token, visits
from astport.passes.file import File
from astport.target.behaviour import BEHAVIOUR
from astport.tree.nodes import NameUse, Variable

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


@visits(NameUse, *_DATA["polling"], instances=Instances.FIRST)
def report_polling(file: File, use: NameUse) -> Iterator[Output]:
    symbol, written = file.symbol(use), file.tree.syntax(use)
    if symbol and symbol.compat and written:
        yield file.source.finding(
            codes.POLLING_BARRIER, written.span, symbol.name, f"`{symbol.name}` waits by polling on AMD"
        )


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


PASS = Pass(
    "libcudacxx", "Ports libcu++'s cuda::std", (rename_std, qualify_replaced, report_polling, allow_shared)
)
