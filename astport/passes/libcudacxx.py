"""Sends libcu++'s `cuda::std` to its stand-in, and reports barriers that a wavefront could hang on."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Fix, codes, replace
from astport.passes.base import Output, Pass, Settled
from astport.semantics.view import View
from astport.text import is_identifier

_POLLING = ("cuda::barrier", "cuda::pipeline_shared_state")


def run(view: View) -> Iterator[Output]:
    source = view.source
    # Tokens decide: a row for it in the catalog would have the parse look into every statement with a `std`.
    for token in source.find(b"cuda"):
        is_opened = source.words[token - 1] == b"namespace" and source.words[token - 2] != b"using"
        if source.words[token + 1 : token + 3] == [b"::", b"std"] and not is_opened:
            edit = replace(source.span(range(token, token + 3)), b"astport::cuda_std")
            if not view.platforms.amd_only(edit.start):
                yield Fix("ROCm has no libcu++", (edit,), ("libcudacxx/std.h",))
    for use in view.uses:
        if use.symbol.name in _POLLING and use.symbol.compat:
            message = f"`{use.symbol.name}` waits by polling on AMD"
            yield source.finding(codes.POLLING_BARRIER, source.span(use.written), use.symbol.name, message)
            yield from _shared_variable(view, use.token)


def _shared_variable(view: View, token: int) -> Iterator[Settled]:
    """clang rejects a __shared__ variable of libcu++'s type, for its constructor. The stand-in has none."""
    source = view.source
    closing = source.closing_angle(token + 1) if source.words[token + 1] == b"<" else None
    if closing is not None and is_identifier(source.words[closing + 1]):
        yield Settled(source.span(closing + 1))


PASS = Pass("libcudacxx", "Ports libcu++'s cuda::std", run)
