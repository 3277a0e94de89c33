"""One file as one vendor's compiler may see it."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path
from typing import Literal

from astport.model import Span
from astport.semantics.platforms import verdicts
from astport.text import Source
from astport.text.regions import Regions
from astport.text.tokens import Tokens

Vendor = Literal["nvidia", "amd"]

# The macros by which compilers and projects choose a vendor. A tree's build defines its own vendor's.
_SWITCH = re.compile(
    rb"(?P<nvidia>__(CUDACC|NVCC|HIP_PLATFORM_(NVIDIA|NVCC))__|\w*(USE|WITH|ENABLE|HAVE)_(HIP_)?CUDA)"
    rb"|(?P<amd>__(HIP|HIPCC|HIP_PLATFORM_(AMD|HCC))__|\w*(USE|WITH|ENABLE|HAVE)_(HIP|ROCM|HIP_ROCM))"
)


class LiveSource(Source):
    def __init__(self, path: Path, text: bytes, vendor: Vendor) -> None:
        super().__init__(path, text)
        self._groups = [branch.group for branch in self.branches if branch.group[0] is branch]
        tested = {word for branch in self.branches for word in self.run(branch.directive.operands)}
        switches = filter(None, map(_SWITCH.fullmatch, tested))
        known = {switch[0]: 1 if switch[vendor] else None for switch in switches}
        branches = (verdict for group in self._groups for verdict in verdicts(self, group, known))
        self._dead_spans = [branch.body for branch, is_taken in branches if is_taken is False]
        self.dead = Regions(self._dead_spans)

    @cached_property
    def code(self) -> Tokens:
        """The tokens outside directives and dead branches, at their own offsets, with brackets that pair."""
        text = bytearray(self.text)
        for start, end in (*(line.span for line in self.directives), *self._dead_spans, *self._rival_spans()):
            text[start:end] = b" " * (end - start)
        return Tokens(bytes(text))

    def _rival_spans(self) -> list[Span]:
        """Where each branch opens a bracket that the code after #endif closes, only the first can stay."""
        spans = []
        for group in self._groups:
            bodies = [branch.body for branch in group if branch.body.start not in self.dead]
            if len(bodies) > 1 and not self._is_balanced(bodies[0]):
                spans += bodies[1:]
        return spans

    def _is_balanced(self, span: Span) -> bool:
        words = self.run(self.within(span))
        return words.count(b"{") == words.count(b"}") and words.count(b"(") == words.count(b")")
