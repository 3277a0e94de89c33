"""Finds the user's HIP compiler and runs it on one unit."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from astport.model.errors import SetupError
from astport.target.rocm import installed_rocm

_TIME_LIMIT_S = 1800
_PLAIN_DIAGNOSTICS = ("-fno-color-diagnostics", "-fno-caret-diagnostics", "-fno-crash-diagnostics")
_HOW_TO_GET_ONE = (
    "Install ROCm (https://rocm.docs.amd.com), or on Debian and Ubuntu the package `hipcc`. No GPU is "
    "needed. For a ROCm in an unusual place set ROCM_PATH, or name its compiler with --compiler or HIPCC"
)


class HipCompiler(NamedTuple):
    program: Path
    flags: tuple[str, ...]

    def compile(self, arguments: Sequence[str], directory: Path) -> str | None:
        """The compiler's messages if it fails. Nothing is left on disk."""
        with tempfile.TemporaryDirectory(prefix="astport-") as scratch:
            command = [str(self.program), *arguments, *self.flags, "-o", f"{scratch}/unit.o"]
            environment = os.environ | {"HIP_PLATFORM": "amd", "TMPDIR": scratch}
            try:
                done = subprocess.run(
                    command,
                    cwd=directory,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_TIME_LIMIT_S,
                )
            except subprocess.TimeoutExpired:
                return f"error: not compiled within {_TIME_LIMIT_S // 60} minutes"
            except OSError as error:
                raise SetupError(f"cannot run {self.program}: {error.strerror}") from None
        if done.returncode == 0:
            return None
        return os.fsdecode(done.stderr).strip() or f"error: the compiler exited with status {done.returncode}"


def find_compiler(named: str | Path | None = None) -> HipCompiler:
    """The one that is named, or in $HIPCC; else ROCm's own; else hipcc or the newest clang++ on the PATH."""
    rocm = installed_rocm()
    own_folder = rocm.path if rocm and rocm.path != Path("/usr") else None
    if named := named or os.environ.get("HIPCC"):
        program = shutil.which(named)
        if program is None:
            raise SetupError(f"the HIP compiler {named} was not found. {_HOW_TO_GET_ONE}")
    else:
        candidates = [f"{own_folder}/llvm/bin/clang++", f"{own_folder}/bin/hipcc"] if own_folder else []
        candidates += ["hipcc", "amdclang++"]
        # A plain clang++ compiles HIP only with ROCm's headers.
        candidates += [*_versioned_clangs(), "clang++"] if rocm else []
        program = next(filter(None, map(shutil.which, candidates)), None)
        if program is None:
            raise SetupError(f"no HIP compiler was found. {_HOW_TO_GET_ONE}")
    paths = (f"--rocm-path={own_folder}", "-isystem", f"{own_folder}/include") if own_folder else ()
    return HipCompiler(Path(program).absolute(), (*paths, *_PLAIN_DIAGNOSTICS))


def _versioned_clangs() -> list[str]:
    names = {path.name for folder in os.get_exec_path() for path in Path(folder).glob("clang++-*")}
    versions = [int(match[1]) for name in names if (match := re.fullmatch(r"clang\+\+-(\d+)", name))]
    return [f"clang++-{version}" for version in sorted(versions, reverse=True)]
