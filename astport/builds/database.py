"""The ported compile database."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from astport.inputs import DATABASE_NAME
from astport.inputs.flags import IMPLIED_MACROS, PER_THREAD_FLAG, PER_THREAD_MACRO, RDC_FLAG
from astport.model.command import Command
from astport.model.plan import BuildNeeds

_NVCC_MACROS = frozenset({f"-D{PER_THREAD_MACRO}=1", *(f"-D{macro}" for macro in IMPLIED_MACROS.values())})
# HIP's headers need it, and only a compilation as HIP defines it by itself.
_PLATFORM = "-D__HIP_PLATFORM_AMD__"
_OLDER_THAN_HIP = ("++98", "++03")


def ported_database(needs: BuildNeeds) -> dict[Path, bytes]:
    entries = [
        hip_entry(
            each.command,
            needs.locate,
            needs.locate(each.command.source),
            needs.out,
            needs.arch,
            as_hip=each.as_hip,
            extra=each.flags,
        )
        for each in needs.units
    ]
    return {needs.database_folder / DATABASE_NAME: json.dumps(entries, indent=1).encode() + b"\n"}


def hip_entry(
    command: Command,
    relocate: Callable[[Path], Path],
    source: Path,
    directory: Path,
    arch: str,
    *,
    as_hip: bool,
    extra: Sequence[str] = (),
) -> dict[str, Any]:
    """The entry that compiles `source`, the port of `command`'s source, from `directory`.

    `relocate` gives the place in the port of an include folder or a forced include.
    """
    inside = f"{directory}/"

    def spelled(path: Path) -> str:
        text = "." if path == directory else str(path).removeprefix(inside)
        # A name must not read as a flag or a response file.
        return f"./{text}" if text.startswith(("-", "@", "=")) else text

    arguments = ["hipcc", *_language_flags(command, arch, as_hip), *command.code_flags]
    arguments += (macro for macro in command.macros if macro not in _NVCC_MACROS and macro != _PLATFORM)
    for folder in command.include_dirs:
        place = spelled(relocate(folder.path))
        arguments += [f"-I{place}"] if folder.kind == "angle" else [folder.flag, place]
    for header in command.forced_includes:
        arguments += ["-include", spelled(relocate(header) if header.is_absolute() else header)]
    file = spelled(source)
    arguments += [*(flag for flag in extra if flag != _PLATFORM), "-c", file, "-o", f"{file}.o"]
    return {"directory": str(directory), "file": file, "arguments": arguments}


def _language_flags(command: Command, arch: str, as_hip: bool) -> list[str]:
    dialect = [flag for flag in command.dialect if flag != RDC_FLAG]
    if as_hip or command.language in ("cuda", "hip"):
        dialect = [flag for flag in dialect if not flag.startswith("-std=") or _suits_hip(flag)]
        return ["-x", "hip", f"--offload-arch={arch}", *dialect, *command.device_flags]
    # hipcc takes a C++ file for HIP unless it is told otherwise.
    language = [] if command.language == "c" and command.source.suffix == ".c" else ["-x", command.language]
    streams = ["-DHIP_API_PER_THREAD_DEFAULT_STREAM=1"] if PER_THREAD_FLAG in command.device_flags else []
    return [*language, *dialect, _PLATFORM, *streams]


def _suits_hip(standard: str) -> bool:
    return "++" in standard and not standard.endswith(_OLDER_THAN_HIP)
