"""Compiles a port with the user's HIP compiler and places each error in the CUDA source."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from astport.builds.database import hip_entry
from astport.inputs import DATABASE_NAME, Command, read_database
from astport.model.errors import InputError
from astport.model.options import Options
from astport.model.plan import COMPAT_FOLDER, STATE_FOLDER
from astport.verify.hip_compiler import find_compiler
from astport.verify.origins import Origins, Place

_DIAGNOSTIC = re.compile(
    r"(?:(?P<file>.+?):(?P<line>\d+):(?P<column>\d+): |\S+: )?"
    r"(?:fatal )?(?P<kind>error|warning|note): (?P<text>.*)"
)
_INCLUDED_FROM = re.compile(r"In file included from (?P<file>.+):(?P<line>\d+):")
_NOT_AN_ERROR = ("too many errors emitted", "failed to execute")


class CompileError(NamedTuple):
    message: str
    place: Place  # in the port; line 1 of the unit if the compiler names none
    column: int  # of `place`, from 1, in bytes
    origin: Place | None  # in the CUDA source; None for a line that was added, or ported in place


class CompiledUnit(NamedTuple):
    path: Path
    errors: tuple[CompileError, ...]  # none if it compiles


@dataclass(frozen=True, slots=True)
class Verification:
    compiler: Path
    arch: str
    units: tuple[CompiledUnit, ...]  # in the database's order

    @property
    def failed(self) -> tuple[CompiledUnit, ...]:
        return tuple(unit for unit in self.units if unit.errors)

    @property
    def errors(self) -> tuple[CompileError, ...]:
        """Each once, however many units meet it."""
        return tuple(dict.fromkeys(error for unit in self.units for error in unit.errors))


def verify(
    folder: Path,
    *,
    compiler: str | Path | None = None,
    arch: str | None = None,
    jobs: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Verification:
    """Compiles host and device code of each unit. `progress` gets the number done and the total.

    The database gives only allow-listed flags, never the program. `arch` defaults to the port's own.
    """
    folder = Path(os.path.abspath(folder))
    commands = read_database(_find_database(folder))
    origins = Origins(folder)
    relocate = _relocation(commands, folder, origins)
    hip = find_compiler(compiler)
    arch = arch or next((command.gfx for command in commands if command.gfx), Options.arch)
    calls = [_arguments(command, relocate, folder, arch) for command in commands]

    pool = ThreadPoolExecutor(jobs or len(os.sched_getaffinity(0)))
    try:
        logs = {call: pool.submit(hip.compile, call, folder) for call in dict.fromkeys(calls)}
        for done, log in enumerate(as_completed(logs.values()), 1):
            log.result()
            if progress:
                progress(done, len(logs))
    finally:
        pool.shutdown(cancel_futures=True)

    units = []
    for command, call in zip(commands, calls, strict=True):
        path, messages = relocate(command.source), logs[call].result()
        units.append(CompiledUnit(path, _errors(messages, path, folder, origins) if messages else ()))
    return Verification(hip.program, arch, tuple(units))


def _find_database(folder: Path) -> Path:
    # Beside its sources a port has its own database, and the one at the top is for CUDA.
    for path in (folder / STATE_FOLDER / DATABASE_NAME, folder / DATABASE_NAME):
        if os.path.isfile(path):
            return path
    raise InputError(f"{folder} holds no port: it has no {DATABASE_NAME}. Run `astport translate` first")


def _relocation(commands: Sequence[Command], folder: Path, origins: Origins) -> Callable[[Path], Path]:
    """A port that was copied or cloned still names the place where it was written."""
    first = commands[0].directory
    sources = {str(command.source) for command in commands}
    homes = (
        home for home in (first, *first.parents) if any(f"{home}/{n}" in sources for n in origins.entries)
    )
    home = next(homes, first if origins.entries else folder)
    return lambda path: folder / path.relative_to(home) if path.is_relative_to(home) else path


def _arguments(
    command: Command, relocate: Callable[[Path], Path], folder: Path, arch: str
) -> tuple[str, ...]:
    if command.language == "cuda":
        raise InputError(
            f"the database in {folder} compiles CUDA. Give the folder that `astport translate` wrote"
        )
    extra = ["-x", "c"] if command.language == "c" else []  # clang++ would take it for C++
    entry = hip_entry(command, relocate, relocate(command.source), folder, arch, as_hip=False, extra=extra)
    arguments = entry["arguments"]
    return tuple(arguments[1:-2])  # without the compiler and the object file


class _Mention(NamedTuple):
    path: Path
    line: int
    column: int


def _errors(log: str, unit: Path, folder: Path, origins: Origins) -> tuple[CompileError, ...]:
    errors = []
    for message, mentions in _diagnostics(log, folder):
        # An error inside ROCm's headers or a compat header is shown where the project leads there.
        own = (m for m in mentions if m.path.is_relative_to(folder) and COMPAT_FOLDER not in m.path.parts)
        path, line, column = next(own, mentions[0] if mentions else _Mention(unit, 1, 1))
        place = origins.place(path, line)
        errors.append(CompileError(message, place, column, origins.origin(place)))
    unexplained = CompileError(log.splitlines()[-1], origins.place(unit, 1), 1, None)
    return tuple(dict.fromkeys(errors)) or (unexplained,)


def _diagnostics(log: str, folder: Path) -> Iterator[tuple[str, list[_Mention]]]:
    """Each error with the places that it names: its own, its notes', then the includes that lead to it."""

    def mention(match: re.Match[str]) -> list[_Mention]:
        if not match["file"] or match["file"].startswith("<"):
            return []
        path = Path(os.path.normpath(folder / match["file"]))
        return [_Mention(path, int(match["line"]), int(match.groupdict().get("column", 1)))]

    found: list[tuple[str, str, list[_Mention], list[_Mention]]] = []
    includers: list[_Mention] = []
    for line in log.splitlines():
        if match := _INCLUDED_FROM.fullmatch(line):
            includers = mention(match) + includers
        elif match := _DIAGNOSTIC.fullmatch(line):
            if match["kind"] != "note":
                # clang leaves out a chain of includes that is the same as the last one.
                chain = includers or (found[-1][3] if found and match["file"] else [])
                found.append((match["kind"], match["text"], mention(match), chain))
            elif found:
                found[-1][2].extend(mention(match))
            includers = []
    for kind, text, named, chain in found:
        if kind == "error" and not text.startswith(_NOT_AN_ERROR):
            yield text, named + chain
