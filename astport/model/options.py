"""Everything that a user can choose about a port."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

LayoutName = Literal["mirror", "beside", "in-place", "portable"]


@dataclass(frozen=True)
class Options:
    out: Path = Path("hip-port")
    root: Path | None = None  # None: found from the input
    layout: LayoutName = "mirror"
    launch: Literal["ggl", "chevron"] = "ggl"
    dim3: Literal["explicit", "minimal"] = "explicit"
    warp: Literal["32", "native"] | None = None  # None: 32, but native where a unit's AMD branches are
    libs: Literal["hip", "roc"] | None = None  # None: the profile's choice, else hip
    profile: str | None = None
    mappings: tuple[Path, ...] = ()
    rocm: str | None = None  # None: the installed ROCm, else 7.2
    arch: str = "gfx942"
    exclude: tuple[str, ...] = ()
    select: tuple[str, ...] = ()  # passes to run; none named means all
    skip: tuple[str, ...] = ()
    jobs: int | None = None  # None: one for each core
    cache: bool = True
