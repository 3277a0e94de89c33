"""The comments with which users steer astport: `astport: off`, `astport: on` and `astport: ignore[CODE]`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from astport.model import Finding, Span
from astport.text.source import Source

PREFIX = b"astport:"
_MARKER = re.compile(PREFIX + rb"\s*(?:(off|on)\b|ignore\[([\w\s,]+)\])")


def switched_off(source: Source) -> Iterator[Span]:
    start = None
    for marker in _markers(source):
        if marker[1] == b"off" and start is None:
            start = marker.start()
        elif marker[1] == b"on" and start is not None:
            yield Span(start, marker.end())
            start = None
    if start is not None:
        yield Span(start, len(source.text) + 1)


def unignored(source: Source, findings: Iterable[Finding]) -> Iterator[Finding]:
    """An `ignore` comment covers its own line, or the next if it stands alone."""
    ignored = set()
    for marker in _markers(source):
        line = source.line_span(marker.start())
        stands_alone = source.starts[source.token_at(line.start)] >= line.end
        number = source.line_of(marker.start()) + stands_alone
        ignored |= {(number, code.decode()) for code in re.findall(rb"\w+", marker[2] or b"")}
    return (each for each in findings if (each.line, each.code) not in ignored)


def _markers(source: Source) -> Iterator[re.Match[bytes]]:
    return (found for found in _MARKER.finditer(source.text) if source.in_comment(found.start()))
