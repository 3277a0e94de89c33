"""Whether a unit has ported code ahead of the first header that brings the generated names."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from astport.analysis.resolver import Mention
from astport.analysis.scan import Scan
from astport.analysis.units import Unit
from astport.model import Fix, display


def needs_names_first(
    unit: Unit,
    scans: Mapping[str, Scan],
    fixes: Mapping[str, Sequence[Fix]],
    needy: Collection[str],
    forwarders: Collection[str],
) -> bool:
    """`needy` holds the files that need a compat header, which they may do with no edit."""
    headers = {(edge.includer, edge.mention.span): edge.header for edge in unit.reach.edges}

    def events(path: str) -> Iterator[Fix | Mention]:
        mentions = (
            step for step in scans[path].steps if isinstance(step, Mention) and not step.is_for_nvidia
        )
        placed: list[tuple[int, Fix | Mention]] = [(each.span.start, each) for each in mentions]
        placed += ((fix.edits[0].start, fix) for fix in fixes.get(path, ()))
        return (event for _, event in sorted(placed, key=lambda pair: pair[0]))

    open_files, seen = [(unit.source, events(unit.source))], {unit.source}
    while open_files:
        path, rest = open_files[-1]
        event = next(rest, None)
        if isinstance(event, Fix) or (event is None and path in needy):
            return True
        if event is None:
            open_files.pop()
        elif header := headers.get((path, event.span)):
            if header not in seen:
                seen.add(header)
                open_files.append((header, events(header)))
        elif display(event.name) in forwarders:
            return False
    return False
