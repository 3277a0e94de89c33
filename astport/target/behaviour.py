"""What is known of CUDA's and ROCm's behaviour, from `mappings/behaviour.toml`."""

from __future__ import annotations

import tomllib
from typing import Any, NamedTuple

from astport.model.paths import MAPPINGS

BEHAVIOUR: dict[str, Any] = tomllib.loads((MAPPINGS / "behaviour.toml").read_text(encoding="utf-8"))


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
