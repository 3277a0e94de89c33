"""Keeps CUDA's offsets and sizes in records that hold `double4` or its kin, which HIP aligns to 32 bytes."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Finding, Fix, Span, codes, wrap
from astport.passes.base import Instances, visits
from astport.passes.file import File
from astport.target.behaviour import BEHAVIOUR
from astport.text import Source
from astport.tree.vectors import Record

WIDE_VECTORS = frozenset(BEHAVIOUR["types"]["wide-vectors"])
_IN_CUDA, _IN_HIP = 16, 32
_PUSH, _POP = b'_Pragma("pack(push, %d)")' % _IN_CUDA, b'_Pragma("pack(pop)")'
_BEFORE_A_DECLARATION = (b"", b";", b"{", b"}", b":")


@visits(Record, instances=Instances.FIRST)
def keep_layout(file: File, record: Record) -> Iterator[Fix | Finding]:
    instances = file.tree.instances(record)
    moved = next(filter(_moved_vector, instances), None)
    if moved is None:
        return
    vector, span = _moved_vector(moved), _declaration(file.source, record.at)
    reason = (
        f"HIP aligns `{vector}` to {_IN_HIP} bytes and CUDA to {_IN_CUDA}, which changes this record's layout"
    )
    # The pragma would also lower the alignment of a field that asks for more.
    if span is None or any(each.has_wider_field for each in instances):
        yield file.source.finding(codes.LAYOUT_DIFFERS, file.word_span(record.at), vector, reason)
    elif _PUSH not in file.text(span):
        yield Fix(reason, wrap(span, _PUSH + b" ", b" " + _POP))


def _moved_vector(record: Record) -> str:
    """The vector for which HIP would move a field or pad the record. Empty if there is none."""
    moved = (each for each in record.fields if each.offset % _IN_HIP or record.size % _IN_HIP)
    held = (name for each in moved if each.alignment == _IN_CUDA for name in each.held & WIDE_VECTORS)
    return min(held, default="")


def _declaration(source: Source, offset: int) -> Span | None:
    """The whole declaration that defines a record, with its `;`. None if a macro hides its ends."""
    first = last = source.token_at(offset)
    while source.before(first) not in _BEFORE_A_DECLARATION and source.words[first - 1] == source.before(
        first
    ):
        first = source.across(first - 1, b")")
    has_body = False
    while source.words[last] != b";":
        has_body = has_body or source.words[last] == b"{"
        last = source.across(last, b"{", b"(")
        if not source.after(last):
            return None
        last += 1
    span = source.span(range(first, last + 1))
    return span if has_body and source.branch_at(span.start) is source.branch_at(span.end - 1) else None
