"""Keeps a warp 32 lanes wide."""

from __future__ import annotations

from astport.model import Span
from astport.syntax import Source


def native_evidence(source: Source) -> Span | None:
    tokens = source.find(b"__AMDGCN_WAVEFRONT_SIZE", b"__AMDGCN_WAVEFRONT_SIZE__", b"C10_WARP_SIZE")
    return source.span(tokens[0]) if tokens else None
