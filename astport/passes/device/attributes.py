"""Gives CUDA's attributes of kernels and functions the meaning that they had. They are macros, so text."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Fix, replace, wrap
from astport.passes.base import Pass, Token, visits
from astport.passes.file import File
from astport.target.behaviour import BEHAVIOUR

_DATA = BEHAVIOUR["attributes"]
_CONVERTED = b"ASTPORT_FROM_CUDA_BOUNDS"


@visits(Token, "__launch_bounds__")
def convert_bounds(file: File, token: Token) -> Iterator[Fix]:
    source = file.source
    closing = source.closing_parenthesis(token.index + 1)
    # The authors of a HIP build chose their bounds with AMD in mind.
    if file.context.is_built_as_hip or closing is None or not source.is_compiled(token.index):
        return
    inside = range(token.index + 2, closing)
    bounds = [source.run(each) for each in source.split(inside, templates=False)]
    # One block on a multiprocessor asks for nothing, and neither does one wavefront on a SIMD unit.
    means_the_same = bounds[1:] in ([], [[b"1"]]) and not file.hides_commas(source.span(inside))
    if not means_the_same and source.words[inside.start] != _CONVERTED:
        edits = wrap(source.span(inside), _CONVERTED + b"(", b")", outer=True)
        yield Fix(
            "HIP's second launch bound counts wavefronts, and CUDA's blocks",
            edits,
            ("device/launch_bounds.h",),
        )


@visits(Token, *_DATA["hints"], *_DATA["hints-with-argument"])
def drop_hint(file: File, token: Token) -> Iterator[Fix]:
    last = token.index if token.name in _DATA["hints"] else file.source.closing_parenthesis(token.index + 1)
    if last is not None and file.source.is_compiled(token.index):
        yield Fix(
            f"`{token.name}` is a hint that HIP lacks", (file.source.removal(range(token.index, last + 1)),)
        )


@visits(Token, "__builtin_align__")
def respell_alignment(file: File, token: Token) -> Iterator[Fix]:
    if file.source.is_compiled(token.index):
        yield Fix("`__builtin_align__` is `__align__` in HIP", (replace(token.span, b"__align__"),))


PASS = Pass(
    "attributes",
    "Converts launch bounds, and drops nvcc's hints",
    (convert_bounds, drop_hint, respell_alignment),
)
