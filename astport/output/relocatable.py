"""The ported database without the place where its checkout lies, so that a moved clone is not stale."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from astport.model.plan import Plan
from astport.output.git import work_tree

_MARK = b"${ASTPORT_OUT}"
_DIRECTORY = re.compile(rb'"directory":\s*("(?:[^"\\]|\\.)*")')


class PortableDatabase:
    def __init__(self, plan: Plan, planned: bytes) -> None:
        self._out = plan.out
        self._below_out = os.path.relpath(_directory(planned) or plan.out, plan.out)
        common = Path(os.path.commonpath([plan.root, plan.out]))
        # What moves together is the checkout, or else the sources with their port.
        self._levels = len(plan.out.relative_to(work_tree(str(common)) or common).parts)

    def strip(self, database: bytes) -> bytes:
        """The database may have been written somewhere else. Its first entry tells where."""
        directory = _directory(database)
        out = Path(directory.removesuffix(f"/{self._below_out}")) if directory else self._out
        for spelling, mark in self._marks(out):
            # After a quote, or a flag such as -I, and up to the end of a name.
            database = re.sub(rb'(["I=])' + re.escape(spelling) + rb'(?=["/])', rb"\1" + mark, database)
        return database

    def restore(self, stripped: bytes) -> bytes:
        for spelling, mark in reversed(self._marks(self._out)):
            stripped = stripped.replace(mark, spelling)
        return stripped

    def _marks(self, out: Path) -> list[tuple[bytes, bytes]]:
        folders = [out, *out.parents][:-1][: self._levels + 1]
        return [
            (json.dumps(str(folder))[1:-1].encode(), _MARK + b"/.." * up) for up, folder in enumerate(folders)
        ]


def _directory(database: bytes) -> str | None:
    """Found without parsing the whole, which a hand edit or a conflict may have broken."""
    with suppress(ValueError):
        if match := _DIRECTORY.search(database):
            return str(json.loads(match[1]))
    return None
