"""CUDA's vector types, such as `float2`, and the lists in braces that may fill one."""

from __future__ import annotations

import re
from typing import NamedTuple

from astport.text.source import Source

_ELEMENTS = {
    "char": "signed char", "uchar": "unsigned char", "short": "short", "ushort": "unsigned short",
    "int": "int", "uint": "unsigned int", "long": "long", "ulong": "unsigned long",
    "longlong": "long long", "ulonglong": "unsigned long long", "float": "float", "double": "double",
}  # fmt: skip
_SHORT_LIST = re.compile(rb"\{\s*+[^{};]{1,400}+\}")
COMPONENTS = (b"x", b"y", b"z", b"w")


class Vector(NamedTuple):
    element: str
    rank: int


VECTORS = {
    f"{stem}{rank}": Vector(element, rank) for stem, element in _ELEMENTS.items() for rank in (1, 2, 3, 4)
}


def short_lists(source: Source) -> list[int]:
    """The `{` of each list that is worth a look at its type. Long tables are left out for speed."""
    return [source.token_at(found.start()) for found in _SHORT_LIST.finditer(source.text)]
