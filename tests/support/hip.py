"""Compile HIP for an AMD GPU, or run it on the simulator in tests/wavesim."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from astport.target.rocm import version_at

ROOT = Path(__file__).resolve().parents[2]
COMPAT = ROOT / "astport" / "compat"
WAVESIM = ROOT / "tests" / "wavesim" / "wavesim"
ARCHES = ("gfx942", "gfx1100")  # 64 lanes and 32
RELEASES = ("7.2", "6.4")  # the corpus's expected ports are for the first


def rocm_root(release: str) -> Path:
    """Where scripts/install-hip puts a release."""
    return Path.home() / ".cache" / "astport-dev" / f"rocm-{release}"


ROCM = Path(os.environ.get("ROCM_PATH") or rocm_root(RELEASES[0]))
CLANG = ROCM / "llvm" / "bin" / "clang++"
RELEASE = version_at(ROCM) or RELEASES[0]

# Marks a test that compiles with ROCm, so that `-m hip` can repeat it on another release.
needs_hip = pytest.mark.hip


def compile_hip(source, *flags, arch="gfx942", syntax_only=False, assembly=False) -> str:
    """Compile one file, host and device, and assert that it compiles.

    With `assembly`, compile the device side only and return its optimised assembly.
    """
    if assembly:
        mode = ["--cuda-device-only", "-O3", "-S", "-o", "-"]
    else:
        mode = ["-fsyntax-only"] if syntax_only else ["-c", "-o", os.devnull]
    hip = ["-x", "hip", f"--rocm-path={ROCM}", f"--offload-arch={arch}", "-std=c++17"]
    return _run([CLANG, *hip, *mode, *flags, "-isystem", ROCM / "include", source])


def simulate(sources, *flags, arch="gfx942") -> str:
    """Run one file or a list of files on the simulator, assert exit status 0 and return the output."""
    files = [sources] if isinstance(sources, str | Path) else sources
    return _run([sys.executable, WAVESIM, "--arch", arch, "--rocm", ROCM, *flags, *files])


def _run(command) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, errors="replace", timeout=300)
    assert done.returncode == 0, f"exit status {done.returncode}\n{done.stdout[-4000:]}{done.stderr[:6000]}"
    return done.stdout
