"""The text of a node that an edit replaces."""

from __future__ import annotations

from astport.model import Span
from astport.passes.file import File
from astport.tree.nodes import NameUse


def name_span(file: File, written: NameUse) -> Span:
    """A name with its qualifiers, less a leading `::` and any template arguments."""
    first = file.source.token_at(written.span.start)
    first += file.source.words[first] == b"::"
    return Span(file.source.starts[first], file.word_span(written.at).end)
