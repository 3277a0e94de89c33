"""What is known of CUDA's and ROCm's behaviour, from `mappings/behaviour/`: a file for each reader."""

from __future__ import annotations

import tomllib
from typing import Any, NamedTuple

from astport.model.paths import MAPPINGS

BEHAVIOUR: dict[str, Any] = {
    path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
    for path in (MAPPINGS / "behaviour").glob("*.toml")
}


class Vector(NamedTuple):
    element: str
    rank: int


VECTORS = {
    f"{stem}{rank}": Vector(element, rank)
    for stem, element in BEHAVIOUR["types"]["vectors"].items()
    for rank in (1, 2, 3, 4)
}
HALVES: list[str] = BEHAVIOUR["types"]["halves"]
HANDLES: dict[str, str] = BEHAVIOUR["types"]["handles"]
