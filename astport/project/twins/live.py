"""One file as one platform's compiler may see it."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

from astport.model import Span
from astport.syntax import Source
from astport.syntax.conditions import Known, holds
from astport.syntax.regions import Regions
from astport.syntax.tokens import Tokens

_NVIDIA_MACROS = (b"__CUDACC__", b"__NVCC__", b"__HIP_PLATFORM_NVIDIA__", b"__HIP_PLATFORM_NVCC__")
_AMD_MACROS = (b"__HIPCC__", b"__HIP__", b"__HIP_PLATFORM_AMD__", b"__HIP_PLATFORM_HCC__", b"USE_ROCM")
ON_NVIDIA: Known = {**dict.fromkeys(_NVIDIA_MACROS, 1), **dict.fromkeys(_AMD_MACROS)}
ON_AMD: Known = {**dict.fromkeys(_AMD_MACROS, 1), **dict.fromkeys((*_NVIDIA_MACROS, b"__CUDA_ARCH__"))}


class LiveSource(Source):
    def __init__(self, path: Path, text: bytes, known: Known) -> None:
        super().__init__(path, text)
        self._dead_spans: list[Span] = []
        for group in (branch.group for branch in self.branches if branch.group[0] is branch):
            is_settled = False
            for branch in group:
                taken = holds(self, branch.directive, known)
                if is_settled or taken is False:
                    self._dead_spans.append(branch.body)
                is_settled |= taken is True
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
        for group in (branch.group for branch in self.branches if branch.group[0] is branch):
            bodies = [branch.body for branch in group if branch.body.start not in self.dead]
            if len(bodies) > 1 and not self._is_balanced(bodies[0]):
                spans += bodies[1:]
        return spans

    def _is_balanced(self, span: Span) -> bool:
        words = self.words[self.token_at(span.start) : self.token_at(span.end)]
        return words.count(b"{") == words.count(b"}") and words.count(b"(") == words.count(b")")
