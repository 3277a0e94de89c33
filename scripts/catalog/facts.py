"""The facts that are kept by hand, in `data/`."""

from __future__ import annotations

import csv
import re
from functools import cache
from pathlib import Path

_DATA = Path(__file__).parent / "data"


@cache
def read(name: str) -> list[dict[str, str]]:
    """The rows of a data file. Lines that start with # say why."""
    lines = (_DATA / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line for line in lines if line and not line.startswith("#"))
    return list(csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))


@cache
def _patterns(name: str) -> list[tuple[re.Pattern[str], dict[str, str]]]:
    return [(re.compile(row["pattern"]), row) for row in read(name)]


def match(name: str, symbol: str, column: str) -> str | None:
    """A cell of the first row whose pattern matches the whole of `symbol`, with its groups filled in."""
    for pattern, row in _patterns(name):
        if found := pattern.fullmatch(symbol):
            return found.expand(row[column])
    return None


def lists(name: str, symbol: str) -> bool:
    return any(pattern.fullmatch(symbol) for pattern, _ in _patterns(name))


def rewrites(name: str, symbol: str) -> list[str]:
    """The twin from each row whose pattern matches."""
    matches = ((pattern.fullmatch(symbol), row) for pattern, row in _patterns(name))
    return [found.expand(row["twin"]) for found, row in matches if found]


@cache
def headers() -> dict[str, dict[str, str]]:
    return {header: row for row in read("headers") for header in row["headers"].split()}


def header_facts(header: str) -> dict[str, str]:
    """The row of a header, or of its nearest family."""
    families = (f"{folder}/*" for folder in Path(header).parents)
    return next(headers()[key] for key in (header, *families) if key in headers())
