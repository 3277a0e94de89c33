"""Folds the rows of two ROCm releases into the newer one's, and what differs in the older."""

from __future__ import annotations

from collections.abc import Callable

from astport.target.catalog import Status
from astport.target.catalog.table import Row


def fold(newer: list[Row], older: list[Row], since: Callable[[Row], str]) -> tuple[list[Row], list[Row]]:
    """The newer release's rows, and those that replace them in the older. A bare name there removes a row."""
    old_rows = {row["name"]: _filled(row) for row in older}
    rows, replacements = [], []
    for row in map(_filled, newer):
        old = old_rows.pop(row["name"], {"name": row["name"]})
        if old.get("status") == Status.UNSUPPORTED != row["status"]:
            row |= {"since": since(row), "advice": row.get("advice") or old.get("advice", "")}
        elif old != row:
            replacements.append(old)
        rows.append(row)
    return rows, [*replacements, *old_rows.values()]


def _filled(row: Row) -> Row:
    return {column: cell for column, cell in row.items() if cell}
