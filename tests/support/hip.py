"""Compile HIP for an AMD GPU, or run it on the simulator in tests/wavesim."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
COMPAT = ROOT / "astport" / "compat"
WAVESIM = ROOT / "tests" / "wavesim" / "wavesim"
ARCHES = ("gfx942", "gfx1100")  # 64 lanes and 32
CLANG = "clang++-19"
DEV_CACHE = Path.home() / ".cache" / "astport-dev"


def rocm_path() -> Path:
    return Path(os.environ.get("ROCM_PATH") or DEV_CACHE / "rocm")


def hip7_include() -> Path:
    """HIP 7's core headers. Give the folder with -I, and it comes before ROCm 6.4's."""
    return Path(os.environ.get("HIP7_INCLUDE") or DEV_CACHE / "hip7" / "include")


def _skip_without(present: bool, what: str):
    # In CI a missing tool must fail the tests, not hide them.
    return pytest.mark.skipif(not present and os.environ.get("CI") != "true", reason=f"needs {what}")


_HAS_HIP = bool(shutil.which(CLANG)) and (rocm_path() / "include/hip/hip_runtime.h").is_file()
needs_hip = _skip_without(_HAS_HIP, f"ROCm's headers and {CLANG}")
needs_hip7 = _skip_without(_HAS_HIP and hip7_include().is_dir(), "HIP 7's headers")


def compile_hip(source, *flags, arch="gfx942", syntax_only=False, assembly=False) -> str:
    """Compile one file, host and device, and assert that it compiles.

    With `assembly`, compile the device side only and return its optimised assembly.
    """
    if assembly:
        mode = ["--cuda-device-only", "-O3", "-S", "-o", "-"]
    else:
        mode = ["-fsyntax-only"] if syntax_only else ["-c", "-o", os.devnull]
    rocm = rocm_path()
    hip = ["-x", "hip", f"--rocm-path={rocm}", f"--offload-arch={arch}", "-std=c++17"]
    return _run([CLANG, *hip, *mode, *flags, "-isystem", rocm / "include", source])


def simulate(sources, *flags, arch="gfx942") -> str:
    """Run one file or a list of files on the simulator, assert exit status 0 and return the output."""
    files = [sources] if isinstance(sources, str | Path) else sources
    return _run([sys.executable, WAVESIM, "--arch", arch, "--rocm", rocm_path(), *flags, *files])


def _run(command) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, errors="replace", timeout=300)
    assert done.returncode == 0, f"exit status {done.returncode}\n{done.stdout[-4000:]}{done.stderr[:6000]}"
    return done.stdout
