"""The ROCm releases whose headers the catalog was read from."""

from __future__ import annotations

from astport.target.catalog.table import parse_version

KNOWN_RELEASES = ("6.4", "7.2")
"""Oldest first."""


def nearest_release(rocm: str) -> str:
    """The known release whose rows serve this one: the first that has its major number or a later one."""
    major = parse_version(rocm)[0]
    return next((each for each in KNOWN_RELEASES if parse_version(each)[0] >= major), KNOWN_RELEASES[-1])
