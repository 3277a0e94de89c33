"""Makes clang read the project's text as nvcc does, without moving a byte.

Defining nvcc's macros outright would mislead the toolkit's headers, which know clang. So in the
project's files alone each is spelled as an alias of the same length.
"""

from __future__ import annotations

from astport.model import Edit, replace
from astport.text.chevrons import joined
from astport.text.source import Source

_NVCC_MACROS = (
    b"__CUDA_ARCH__", b"__NVCC__", b"__CUDACC_VER_MAJOR__", b"__CUDACC_VER_MINOR__", b"__CUDACC_VER_BUILD__",
)  # fmt: skip


def _alias(macro: bytes) -> bytes:
    return b"_A" + macro[2:]


def respellings(source: Source) -> tuple[Edit, ...]:
    macros = [
        replace(source.span(token), _alias(source.words[token])) for token in source.find(*_NVCC_MACROS)
    ]
    chevrons = [
        edit._replace(text=edit.text.ljust(edit.end - edit.start))
        for edit in joined(source, *source.chevrons)
    ]
    return (*macros, *chevrons)


def alias_flags(release: tuple[int, int], arch: int | None) -> list[str]:
    values = zip(_NVCC_MACROS, (arch, 1, *release, 0), strict=True)
    return [f"-D{_alias(macro).decode()}={value}" for macro, value in values if value is not None]
