"""Digests and stamps, which tell whether a value or a file has changed."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable

Stamp = tuple[str, int, int]  # a path, its size and its modification time; -1 for a missing file


def digest(data: bytes) -> str:
    return hashlib.sha1(data, usedforsecurity=False).hexdigest()


def key_of(*parts: object) -> str:
    """A key for values whose repr is complete and the same in every run."""
    return digest(ascii(parts).encode())


def stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return path, -1, -1
    return path, status.st_size, status.st_mtime_ns


def stamps_hold(stamps: Iterable[Stamp]) -> bool:
    return all(stamp(recorded[0]) == recorded for recorded in stamps)
