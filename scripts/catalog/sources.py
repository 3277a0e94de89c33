"""The wheels whose headers the catalog is read from."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

# Each set of wheels is unpacked into one include folder of this name.
WHEELS = {
    "cuda12": (
        "nvidia-cuda-runtime-cu12==12.9.79",
        "nvidia-cuda-nvcc-cu12==12.9.86",
        "nvidia-cuda-cccl-cu12==12.9.27",
        "nvidia-cuda-nvrtc-cu12==12.9.86",
        "nvidia-cuda-profiler-api-cu12==12.9.79",
        "nvidia-nvtx-cu12==12.9.79",
        "nvidia-cublas-cu12==12.9.3.13",
        "nvidia-curand-cu12==10.3.10.19",
        "nvidia-cufft-cu12==11.4.1.4",
        "nvidia-cusparse-cu12==12.5.10.65",
        "nvidia-cusolver-cu12==11.7.5.82",
        "nvidia-cudnn-cu12==9.29.0.40",
        "nvidia-nccl-cu12==2.32.7",
    ),
    "cuda11": (
        "nvidia-cuda-runtime-cu11==11.8.89",
        "nvidia-cuda-nvcc-cu11==11.8.89",
        "nvidia-cusparse-cu11==11.7.5.86",
        "nvidia-cudnn-cu11==8.9.6.50",
    ),
    "cuda13": ("nvidia-cuda-runtime==13.5.76", "nvidia-cuda-crt==13.5.79"),
}


def include_folder(work: Path, name: str) -> Path:
    """The headers of one set of wheels, downloaded on first use."""
    folder = work / name
    if not folder.is_dir():
        work.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=work) as scratch:
            staged = Path(scratch, name)
            download = [sys.executable, "-m", "pip", "download", "--no-deps", "--dest", scratch]
            subprocess.run([*download, *WHEELS[name]], check=True)
            for wheel in Path(scratch).glob("*.whl"):
                _unpack_headers(wheel, staged)
            staged.rename(folder)
    return folder


def _unpack_headers(wheel: Path, folder: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            package, found, header = member.filename.partition("/include/")
            if found and not member.is_dir() and package.startswith("nvidia/"):
                member.filename = header
                archive.extract(member, folder)
