"""Writes the edits that only AMD needs as variants beside the CUDA text, and keeps old ones in step."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from astport.model import Edit, Finding, Fix, codes, insert, replace
from astport.passes.base import FIRST_RANK
from astport.passes.engine import FileTranslation, settle
from astport.planning.portable.hunks import Hunk, hunks_of
from astport.rewriter.merge import apply, ordered_edits
from astport.text import Source
from astport.text.directives import Directive
from astport.text.regions import Regions
from astport.text.source import Lines
from astport.text.variants import Variant, around_lines, before_condition, seal_of, variants_in

_PASS_NAME = "portable"


def _removal_of(variant: Variant) -> Fix:
    edits = tuple(replace(span, b"") for span in variant.added if span.end > span.start)
    return Fix("this HIP variant is out of date", edits, typed=False, pass_name=_PASS_NAME)


def without_any_variants(lines: Lines, translation: FileTranslation) -> FileTranslation:
    """For the other layouts, which port the CUDA text of a portable tree."""
    variants = variants_in(lines.text)
    if not variants:
        return translation
    fixes, losses = settle(lines, [*translation.fixes, *map(_removal_of, variants)])
    message = "this HIP variant was edited by hand, and only the portable layout keeps it"
    left_out = (
        lines.finding(codes.STALE_VARIANT, each.added[0], "astport", message)
        for each in variants
        if each.is_edited
    )
    return translation._replace(fixes=tuple(fixes), findings=(*translation.findings, *losses, *left_out))


def with_variants(
    path: Path, stored: bytes, cuda: bytes, translation: FileTranslation, macros: Collection[bytes]
) -> FileTranslation:
    """The translation with fixes for the `stored` text. `cuda` is that text with blanks for its variants."""
    source, existing = Source(path, cuda), variants_in(stored)
    outputs = list(_rewrite(source, stored, existing, translation.fixes, macros))
    # Where a person has written AMD's text, what astport could not port no longer matters.
    by_hand = Regions(each.cuda for each in existing if each.is_edited)
    findings = (each for each in translation.findings if each.span.start not in by_hand)
    return translation._replace(
        fixes=tuple(
            sorted((each for each in outputs if isinstance(each, Fix)), key=lambda fix: fix.edits[0].start)
        ),
        findings=(*findings, *(each for each in outputs if isinstance(each, Finding))),
    )


def _rewrite(
    source: Source,
    stored: bytes,
    existing: Sequence[Variant],
    fixes: Sequence[Fix],
    macros: Collection[bytes],
) -> Iterator[Fix | Finding]:
    neutral = [fix for fix in fixes if fix.is_neutral]
    yield from neutral
    by_hand = [each for each in existing if each.is_edited]
    intact = {(source.within(each.cuda), each.seal): each for each in existing if not each.is_edited}
    shared = [edit for fix in (*neutral, *map(_removal_of, intact.values())) for edit in fix.edits]
    edits = ordered_edits(fix for fix in fixes if not fix.is_neutral)
    for hunk in hunks_of(
        source, [pair for pair in edits if not _standing_in(source, by_hand, pair[0])], macros
    ):
        hip = _hip_text(source, stored, hunk, shared)
        cuda = hunk.condition.operands if hunk.condition else source.within(hunk.span)
        # Empty ranges are all equal, so an addition is known by its seal alone.
        if not intact.pop((cuda, seal_of(hip)), None):
            new = (
                _condition_edits(source, hunk.condition, hip)
                if hunk.condition
                else _line_edits(source, hunk, hip, existing)
            )
            causes = [fix for _, fix in hunk.edits]
            reason = "; ".join(dict.fromkeys(fix.reason for fix in causes))
            yield Fix(
                reason, tuple(new), typed=all(fix.typed for fix in causes), pass_name=causes[0].pass_name
            )
    yield from map(_removal_of, intact.values())
    for variant in by_hand:
        own = hunks_of(source, [pair for pair in edits if _standing_in(source, [variant], pair[0])], macros)
        is_condition = len(own) == 1 and own[0].condition
        whole = (
            own[0]
            if is_condition
            else Hunk(variant.cuda, [pair for hunk in own for pair in hunk.edits], None)
        )
        if (seal := seal_of(_hip_text(source, stored, whole, shared))) != variant.seal:
            message = f"the CUDA text of this edited HIP variant has changed. Its new seal is {seal.decode()}"
            yield source.finding(
                codes.STALE_VARIANT, source.span(source.within(variant.cuda)), "astport", message
            )


def _standing_in(source: Source, variants: Sequence[Variant], edit: Edit) -> bool:
    return any(
        each.added[0].start <= edit.start < max(each.cuda.end, each.added[-1].end) for each in variants
    )


def _hip_text(source: Source, stored: bytes, hunk: Hunk, shared: Sequence[Edit]) -> bytes:
    start, end = hunk.span
    inside = [
        *(edit for edit, _ in hunk.edits),
        *(each for each in shared if start <= each.start < end and each.end <= end),
    ]
    moved = tuple(edit._replace(start=edit.start - start, end=edit.end - start) for edit in inside)
    text = apply(stored[start:end], [Fix("", moved)])
    if hunk.condition:
        line = Source(Path(), text)
        return _as_expression(line, line.directives[0])
    return text if text.endswith((b"\n", b"\r")) or not text else text + source.newline


def _as_expression(source: Source, directive: Directive) -> bytes:
    """The condition of an #if or an #ifdef, on one line."""
    spaced = (b" " * bool(source.gaps[token]) + source.words[token] for token in directive.operands)
    text = b"".join(spaced).strip()
    return (
        b"%sdefined(%s)" % (b"!" * directive.keyword.endswith(b"ndef"), text)
        if directive.keyword.endswith(b"def")
        else text
    )


def _condition_edits(source: Source, directive: Directive, hip: bytes) -> Iterator[Edit]:
    operands = source.span(directive.operands)
    if directive.keyword.endswith(b"def"):
        yield replace(
            source.span(directive.tokens[1]), directive.keyword.removesuffix(b"def").removesuffix(b"n")
        )
        yield replace(operands, before_condition(hip) + _as_expression(source, directive))
    else:
        space = b"" if source.gaps[directive.operands.start] else b" "
        yield insert(operands.start, space + before_condition(hip))


def _line_edits(source: Source, hunk: Hunk, hip: bytes, existing: Sequence[Variant]) -> Iterator[Edit]:
    added = (span for variant in existing for span in variant.added)
    start = next((span.start for span in added if span.holds(hunk.span.start)), hunk.span.start)
    has_cuda = hunk.span.end > hunk.span.start
    end = hunk.span.end if has_cuda else start
    head, tail = around_lines(hip, source.newline, has_cuda=has_cuda)
    if has_cuda and source.text[end - 1] not in b"\r\n":
        tail = source.newline + tail
    yield Edit(start, start, head, FIRST_RANK + 1)
    yield Edit(end, end, tail, FIRST_RANK if has_cuda else FIRST_RANK + 2)
