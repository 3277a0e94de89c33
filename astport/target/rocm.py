"""Finds the ROCm that is installed on this machine."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple

_WITHOUT_ROCM = "6.4"
_USUAL_PLACES = ("/opt/rocm", "/usr")


class Rocm(NamedTuple):
    path: Path
    version: str  # "6.4"


def installed_rocm() -> Rocm | None:
    """The first of $ROCM_PATH, /opt/rocm and /usr that holds HIP's headers."""
    for place in filter(None, (os.environ.get("ROCM_PATH"), *_USUAL_PLACES)):
        try:
            header = Path(place, "include/hip/hip_version.h").read_bytes()
        except OSError:
            continue
        numbers = dict(re.findall(rb"#define\s+HIP_VERSION_(MAJOR|MINOR)\s+(\d+)", header))
        if len(numbers) == 2:
            return Rocm(Path(place).absolute(), f"{int(numbers[b'MAJOR'])}.{int(numbers[b'MINOR'])}")
    return None


def default_version() -> str:
    """The ROCm to target where the user names none."""
    installed = installed_rocm()
    return installed.version if installed else _WITHOUT_ROCM
