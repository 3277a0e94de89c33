"""Reads the file system once for a run, and can tell later whether what it saw still holds."""

from __future__ import annotations

import os
from typing import NamedTuple

from astport.model.stamps import Stamp, digest, stamp, stamps_hold


class Evidence(NamedTuple):
    digests: dict[str, str | None]  # of each file that was read; None if it could not be
    probes: dict[str, bool]  # whether each path that was tried is a file
    stamps: tuple[Stamp, ...]  # of the installed headers

    def holds(self) -> bool:
        fresh = Snapshot()
        return (
            all(fresh.digest(path) == recorded for path, recorded in self.digests.items())
            and all(os.path.isfile(path) == recorded for path, recorded in self.probes.items())
            and stamps_hold(self.stamps)
        )


class Snapshot:
    def __init__(self) -> None:
        self._texts: dict[str, bytes | None] = {}
        self._cuda_texts: dict[str, bytes] = {}
        self._digests: dict[str, str | None] = {}
        self._probes: dict[str, bool] = {}
        self._stamps: dict[str, Stamp] = {}

    def read(self, path: str) -> bytes | None:
        if path not in self._texts:
            text = None
            try:
                if os.path.isfile(path):  # opening a pipe would block
                    with open(path, "rb", buffering=0) as file:
                        text = file.read()
            except OSError:
                pass
            self._texts[path] = text
            self._digests[path] = None if text is None else digest(text)
        return self._texts[path]

    def cuda_text(self, path: str) -> bytes:
        """A source without the HIP variants of an earlier portable port. Empty if it cannot be read."""
        from astport.text.variants import (
            without_variants,
        )  # a run that only checks its evidence needs no lexer

        if path not in self._cuda_texts:
            self._cuda_texts[path] = without_variants(self.read(path) or b"")
        return self._cuda_texts[path]

    def digest(self, path: str) -> str | None:
        self.read(path)
        return self._digests[path]

    def is_file(self, path: str) -> bool:
        if path not in self._probes:
            self._probes[path] = os.path.isfile(path)
        return self._probes[path]

    def matches(self, stamps: tuple[Stamp, ...]) -> bool:
        """Whether these installed headers are as they were. They count as evidence from now on."""
        known = self._stamps
        return all(
            (known.get(each[0]) or known.setdefault(each[0], stamp(each[0]))) == each for each in stamps
        )

    def note(self, stamps: tuple[Stamp, ...]) -> None:
        """Takes into the evidence the installed headers that a worker has just read."""
        for each in stamps:
            self._stamps.setdefault(each[0], each)

    def evidence(self) -> Evidence:
        return Evidence(self._digests, self._probes, tuple(self._stamps.values()))
