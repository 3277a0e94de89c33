"""Finds the ROCm that is installed on this machine."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple

_WITHOUT_ROCM = "7.2"
_USUAL_PLACES = ("/opt/rocm", "/usr")


class Rocm(NamedTuple):
    path: Path
    version: str  # "6.4"


def version_at(root: Path) -> str | None:
    """The release whose HIP headers are under `root`, such as "7.2"."""
    try:
        header = (root / "include/hip/hip_version.h").read_bytes()
    except OSError:
        return None
    numbers = dict(re.findall(rb"#define\s+HIP_VERSION_(MAJOR|MINOR)\s+(\d+)", header))
    return f"{int(numbers[b'MAJOR'])}.{int(numbers[b'MINOR'])}" if len(numbers) == 2 else None


def installed_rocm() -> Rocm | None:
    """The first of $ROCM_PATH, /opt/rocm and /usr that holds HIP's headers."""
    roots = (Path(place).absolute() for place in (os.environ.get("ROCM_PATH"), *_USUAL_PLACES) if place)
    return next((Rocm(root, version) for root in roots if (version := version_at(root))), None)


def default_version() -> str:
    """The ROCm to target where the user names none."""
    installed = installed_rocm()
    return installed.version if installed else _WITHOUT_ROCM
