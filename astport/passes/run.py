"""Runs the passes over one file, and settles what they produce."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from astport.model import Finding, Fix, Severity, Span, Usage, codes
from astport.model.errors import InputError
from astport.model.options import Options
from astport.passes import PASSES, fallbacks, guards, includes, profile
from astport.passes.base import Output, Pass, Settled
from astport.rewriter.merge import merge
from astport.semantics.view import View
from astport.text import Source, markers
from astport.text.regions import Regions

_MOST_PARSE_ERRORS = 20  # in one file; later ones mostly follow from these


class FileTranslation(NamedTuple):
    fixes: tuple[Fix, ...]
    findings: tuple[Finding, ...]
    needs: tuple[str, ...]  # every header that the fixes ask for
    uses: dict[str, Usage]
    top: int  # where a line can go before all others


def chosen_passes(options: Options) -> list[Pass]:
    known = [each.name for each in PASSES]
    if unknown := [name for name in (*options.select, *options.skip) if name not in known]:
        raise InputError(
            f"there is no pass named {', '.join(unknown)}: choose from {', '.join(sorted(known))}"
        )
    return [
        each for each in PASSES if each.name in (options.select or known) and each.name not in options.skip
    ]


def translate(view: View) -> FileTranslation:
    source = view.source
    passes = chosen_passes(view.options)
    if view.is_fenced:
        passes = [each for each in passes if each is profile.PASS]
    outputs = _outputs(view, passes)
    fixes = [each for each in outputs if isinstance(each, Fix)]
    findings = [each for each in outputs if isinstance(each, Finding)]

    off = list(markers.switched_off(source))
    notes = list(_left_alone(view, off, fixes)) if off else []
    exempt = Regions(off)
    findings = [
        each
        for each in findings
        if each.span.start not in exempt and not view.platforms.nvidia_only(each.span.start)
    ]
    taken = list(fallbacks.take_fallbacks(view, findings)) if guards.PASS in passes else []
    revived = Regions(each.revived for each in taken)
    abandoned = Regions(span for each in taken for span in each.abandoned)

    def is_left_alone(offset: int) -> bool:
        return offset in exempt or offset in abandoned or view.platforms.nvidia_only(offset)

    fixes = [each.fix for each in taken] + [
        fix for fix in fixes if not any(is_left_alone(edit.start) for edit in fix.edits)
    ]
    findings = [
        each
        for each in findings
        if not is_left_alone(each.span.start)
        and (each.span.start not in view.untaken or each.span.start in revived)
    ]
    findings += [each.finding for each in taken]

    kept, lost = merge(fixes)
    needs = {need for fix in kept for need in fix.needs} | set(view.setting.inherited_needs)
    if includes.PASS in passes and not view.setting.is_fragment:
        kept, late_losses = merge([*kept, *includes.add_needed(view, kept)])
        lost += late_losses
    findings += (_conflict(source, loser, winner) for loser, winner in lost)
    return FileTranslation(
        fixes=tuple(fix for fix in kept if fix.edits),
        findings=tuple(_with_few_parse_errors(markers.unignored(source, [*dict.fromkeys(findings), *notes]))),
        needs=tuple(sorted(needs)),
        uses=_usage(view, findings),
        top=includes.top(source),
    )


def _with_few_parse_errors(findings: Iterable[Finding]) -> Iterator[Finding]:
    """This comes last, so that errors which are mended or ignored do not use up the room."""
    errors = 0
    for finding in findings:
        is_error = finding.code == codes.PARSE_ERROR.name
        errors += is_error
        if not is_error or errors <= _MOST_PARSE_ERRORS:
            yield finding


def _outputs(view: View, passes: Sequence[Pass]) -> list[Output]:
    """The special passes' outputs, then the general ones' where they left the text free."""
    outputs: list[Output] = []
    overruled = Regions(())
    for each in sorted(passes, key=lambda each: each.is_general):
        claimed = Regions(_claims(outputs) if each.is_general else ())
        settled = Regions(output.span for output in outputs if isinstance(output, Settled))
        for output in each.run(view):
            if overruled and _touches(output, overruled):
                continue
            if isinstance(output, Fix):
                if not any(edit.start in claimed for edit in output.edits):
                    outputs.append(output._replace(pass_name=each.name))
            elif isinstance(output, Finding) and output.span.start in settled:
                continue
            elif output.span.start not in claimed:
                outputs.append(output)
        if each.overrules:
            overruled = Regions(_claims(outputs))
    return outputs


def _touches(output: Output, regions: Regions) -> bool:
    """An insertion at a region's edge only wraps it."""
    if isinstance(output, Fix):
        return any(edit.start in regions and edit.end - 1 in regions for edit in output.edits)
    return output.span.start in regions and output.span.end - 1 in regions


def _claims(outputs: Sequence[Output]) -> Iterator[Span]:
    for output in outputs:
        if isinstance(output, Settled):
            yield output.span
        elif isinstance(output, Fix):
            yield from (Span(edit.start, edit.end) for edit in output.edits if edit.end > edit.start)


def _left_alone(view: View, regions: Sequence[Span], fixes: Sequence[Fix]) -> Iterator[Finding]:
    source = view.source
    starts = (fix.edits[0].start for fix in fixes if fix.edits)
    offsets = sorted(offset for offset in starts if not view.platforms.nvidia_only(offset))
    for region in regions:
        if count := bisect_left(offsets, region.end) - bisect_left(offsets, region.start):
            marker = Span(region.start, region.start + len(markers.PREFIX))
            yield source.finding(
                codes.LEFT_ALONE, marker, "astport: off", f"edits withheld in this region: {count}"
            )


def _conflict(source: Source, loser: Fix, winner: Fix) -> Finding:
    span = Span(loser.edits[0].start, loser.edits[0].end)
    message = f"`{loser.pass_name}` ({loser.reason}) gave way to `{winner.pass_name}` ({winner.reason})"
    return source.finding(codes.EDIT_CONFLICT, span, loser.pass_name, message)


def _usage(view: View, findings: Sequence[Finding]) -> dict[str, Usage]:
    """Counts catalogued names that need work, launches, and inline PTX that stays."""
    source = view.source
    blockers = [each for each in findings if each.severity is Severity.BLOCKER]
    blocked = Regions(each.span for each in blockers)
    places = [(use.symbol.library, source.starts[use.token]) for use in view.uses]
    places += [("launch", source.starts[site.chevrons.opening]) for site in view.launches]
    places += [("ptx", each.span.start) for each in blockers if each.code == codes.INLINE_PTX.name]
    places = [(library, offset) for library, offset in places if not view.platforms.nvidia_only(offset)]
    total = Counter(library for library, _ in places)
    ported = Counter(library for library, offset in places if offset not in blocked)
    return {library: Usage(ported[library], count) for library, count in sorted(total.items())}
