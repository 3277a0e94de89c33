"""A ROCm build of PyTorch has some headers hipified where they are. A parse of CUDA needs them back."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

_CUDA_NAMES = {
    b"__HIPCC__": b"__CUDACC__",
    b"__hip_bfloat16": b"__nv_bfloat16",
    b"hip/hip_bf16.h": b"cuda_bf16.h",
    b"hip/hip_fp16.h": b"cuda_fp16.h",
    b"hip/hip_runtime.h": b"cuda_runtime.h",
}
_HIP_NAME = re.compile(b"|".join(map(re.escape, _CUDA_NAMES)))


def restored_headers(folders: Sequence[str], globs: Sequence[str]) -> dict[str, bytes]:
    """The CUDA text of each hipified header, by its include spelling. A CUDA or CPU build has none."""
    restored: dict[str, bytes] = {}
    for folder in reversed(folders):
        for glob in globs:
            texts = {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).glob(glob)}
            if not any(b"__CUDACC__" in text for text in texts.values()):
                restored |= {
                    name: _HIP_NAME.sub(lambda found: _CUDA_NAMES[found[0]], text)
                    for name, text in texts.items()
                    if _HIP_NAME.search(text)
                }
    return restored
