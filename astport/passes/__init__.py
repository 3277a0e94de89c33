"""The passes. Where two want the same text, the earlier one wins."""

from astport.passes import casts, diagnostics, dim3, features, guards, includes, launch, names, pastes, strings
from astport.passes.base import Pass

PASSES: tuple[Pass, ...] = (
    guards.PASS,
    launch.PASS,
    dim3.PASS,
    casts.PASS,
    pastes.PASS,
    strings.PASS,
    features.PASS,
    names.PASS,
    includes.PASS,
    diagnostics.PASS,
)
