"""Keeps tests for `cuda.h` true in just the units that include it. HIP has one header for both APIs.

Where the units of a file disagree, its tests read a macro that the port defines in `cuda.h`'s place.
"""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Edit, Fix, insert
from astport.passes.base import FIRST_RANK, visits
from astport.passes.file import File
from astport.passes.preprocessor.includes import top
from astport.text import Source

DRIVER_HEADER = b"cuda.h"
DRIVER_TESTS = frozenset((b"__cuda_cuda_h__", b"CUDA_VERSION"))
MARKER = "ASTPORT_DRIVER_VERSION"


@visits(Source)
def mark_driver_header(file: File, source: Source) -> Iterator[Fix]:
    context = file.context
    if MARKER.encode() in source.index:
        return
    line = b"#define %s %d" % (MARKER.encode(), context.cuda_version) + source.newline
    reason = "other code tests whether this unit includes `cuda.h`"
    if context.marks_driver_at_top:
        yield Fix(reason, (Edit(top(source), top(source), line, FIRST_RANK),))
    elif context.marks_driver_header and DRIVER_HEADER not in context.project_includes:
        for include in (each for each in source.includes if each.name == DRIVER_HEADER):
            yield Fix(reason, (insert(include.directive.span.start, line),))
