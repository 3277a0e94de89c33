"""What a pass is: a function from one file's view to fixes and findings. It does no I/O."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from astport.model import Finding, Fix, Span
from astport.semantics.view import View

RUNTIME = "<hip/hip_runtime.h>"
# Whole lines go ahead of any wrapper that opens at the same place: a #define, the runtime, then the rest.
FIRST_RANK = -(1 << 63)


class Settled(NamedTuple):
    """A pass has dealt with this text, though no edit of its own replaces it. General passes keep out."""

    span: Span


Output = Fix | Finding | Settled


class Pass(NamedTuple):
    name: str
    summary: str
    run: Callable[[View], Iterable[Output]]
    # Identifiers beyond the catalog's that the pass wants typed facts about. The walk looks only
    # into statements that hold a watched name or a launch.
    watches: tuple[bytes, ...] = ()
    # A general pass gives way, in silence, where another has replaced or settled the text.
    is_general: bool = False
    # Every later pass gives way, in silence, where this one has replaced or settled the text.
    overrules: bool = False
