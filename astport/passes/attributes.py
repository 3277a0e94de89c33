"""Gives CUDA's attributes of kernels and functions the meaning that they had."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Fix, replace, wrap
from astport.passes.base import Output, Pass
from astport.semantics.view import View

# These only guide nvcc's optimiser. Those in the second group take an argument.
_HINTS = (b"__grid_constant__", b"__nv_pure__", b"__inline_hint__")
_REGISTER_LIMITS = (b"__maxnreg__", b"__local_maxnreg__")


def run(view: View) -> Iterator[Output]:
    source = view.source
    if not view.setting.is_built_as_hip:  # else the authors chose their bounds with AMD in mind
        for token in _uses(view, b"__launch_bounds__"):
            yield from _launch_bounds(view, token)
    for token in _uses(view, *_HINTS, *_REGISTER_LIMITS):
        last = source.partner(token + 1) if source.words[token] in _REGISTER_LIMITS else token
        if last is not None:
            edit = source.removal(range(token, last + 1))
            yield Fix(f"`{source.words[token].decode()}` is a hint that HIP lacks", (edit,))
    for token in _uses(view, b"__builtin_align__"):
        yield Fix("`__builtin_align__` is `__align__` in HIP", (replace(source.span(token), b"__align__"),))


def _uses(view: View, *words: bytes) -> Iterator[int]:
    """Not where the project defines or tests the name itself, and not in code that is written for AMD."""
    source = view.source
    for token in source.find(*words):
        if source.is_compiled(token) and not view.platforms.amd_only(source.starts[token]):
            yield token


def _launch_bounds(view: View, token: int) -> Iterator[Fix]:
    source = view.source
    closing = source.closing_parenthesis(token + 1)
    if closing is None or source.words[token + 2] == b"ASTPORT_FROM_CUDA_BOUNDS":
        return
    inside = range(token + 2, closing)
    words, with_commas = source.run(inside), view.macros.with_commas
    arguments = source.split(inside, templates=False)
    hides_commas = b"__VA_ARGS__" in words or not with_commas.isdisjoint(words)
    # One block on a multiprocessor asks for nothing, and neither does one wavefront on a SIMD unit.
    means_the_same = len(arguments) < 2 or (len(arguments) == 2 and source.run(arguments[1]) == [b"1"])
    if hides_commas or not means_the_same:
        edits = wrap(source.span(inside), b"ASTPORT_FROM_CUDA_BOUNDS(", b")", outer=True)
        yield Fix(
            "HIP's second launch bound counts wavefronts, and CUDA's blocks",
            edits,
            ("device/launch_bounds.h",),
        )


PASS = Pass("attributes", "Converts launch bounds, and drops nvcc's hints", run)
