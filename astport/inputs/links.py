"""Follows a build's objects and archives, to tell which units each program or shared library links."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from astport.inputs.reader import absolute, toolkit_root
from astport.inputs.words import compiler_in, expand_response_files, split_command, split_list, steps_of
from astport.model.closure import reachable
from astport.model.command import SOURCE_SUFFIXES, Command, Link
from astport.model.errors import InputError

MERGING_FLAG = "-Wl,--allow-multiple-definition"
_STOPS_BEFORE_LINKING = frozenset((
    "-c", "--compile", "-dc", "--device-c", "-dw", "--device-w", "-E", "-S", "-M", "-MM", "-r",
    "-ptx", "--ptx", "-cubin", "--cubin", "-fatbin", "--fatbin", "-fsyntax-only",
))  # fmt: skip
_ARCHIVER = re.compile(r"(?:[\w.]+-)*ar(?:-[\d.]+)?")
_LINKED_FILE = re.compile(r".*\.(o|obj|a|so(\.\d+)*)")
_LIBRARY_FILE = re.compile(r"lib([\w-]+)\.(a|so(\.\d+)*)")
_CMAKE_TARGET = re.compile(r"(?P<build>.*)/CMakeFiles/[^/]+\.dir(?=/)")
_TOOLKIT_FOLDER = re.compile(r"/lib(64)?(/stubs)?$")
_VALUE_FLAGS = {
    "-o": "-o",
    "--output-file": "-o",
    "-l": "-l",
    "--library": "-l",
    "-L": "-L",
    "--library-path": "-L",
}


@dataclass
class _Step:
    """One call of a linker or an archiver. Its paths are absolute."""

    kind: str  # "program", "shared" or "archive"
    output: str = ""
    inputs: list[str] = field(default_factory=list)  # sources, objects and libraries
    folders: list[str] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)
    merges_libraries: bool = False


class BuildGraph:
    def __init__(self) -> None:
        self._objects: dict[str, Command] = {}
        self._sources: dict[tuple[str, str], Command] = {}  # by the program that they are compiled into
        self._steps: dict[str, _Step] = {}

    def add_unit(self, command: Command, call: Sequence[str], directory: str) -> None:
        if _STOPS_BEFORE_LINKING.isdisjoint(call):
            if step := self._add_step(call, directory):
                self._sources[step.output, str(command.source)] = command
        else:
            name = call[call.index("-o") + 1] if "-o" in call[:-1] else f"{command.source.stem}.o"
            self._objects[absolute(directory, name)] = command

    def add_line(self, words: Sequence[str], directory: str) -> None:
        """Takes the link and archive steps of a command line."""
        for place, call in steps_of(words, directory):
            self._add_step(call, place)

    def links(self) -> list[Link]:
        """Each program and shared library whose inputs are all units, or files that exist."""
        self._read_cmake_scripts()
        return [
            link for step in self._steps.values() if step.kind != "archive" and (link := self._link(step))
        ]

    def _add_step(self, call: Sequence[str], directory: str) -> _Step | None:
        # The port does not depend on a link step, so one that cannot be read is only left out.
        with suppress(InputError):
            if step := _read_step(expand_response_files(call, directory), directory):
                return self._steps.setdefault(step.output, step)
        return None

    def _read_cmake_scripts(self) -> None:
        """CMake's Makefile generator keeps a target's link steps beside its objects."""
        targets = {found[0]: found["build"] for found in map(_CMAKE_TARGET.match, self._objects) if found}
        for target, build in targets.items():
            for name in ("dlink.txt", "link.txt"):
                with suppress(OSError, InputError):
                    for line in os.fsdecode(Path(target, name).read_bytes()).splitlines():
                        self.add_line(split_command(line), build)

    def _link(self, last: _Step) -> Link | None:
        paths = reachable([last.output], self._inputs_of)
        steps = [self._steps[path] for path in paths if path in self._steps]
        units, files = [], []
        for step in steps:
            for path in (each for each in step.inputs if each not in self._steps):
                if unit := self._objects.get(path) or self._sources.get((step.output, path)):
                    units.append(unit)
                elif _LINKED_FILE.fullmatch(path) and os.path.isfile(path):
                    files.append(Path(path))
                else:
                    return None
        libraries = (name for step in steps for name in step.libraries if not self._built(step, name))
        folders = (Path(each) for step in steps for each in step.folders if not _is_toolkit_folder(each))
        if not units:
            return None
        return Link(
            os.path.basename(last.output),
            tuple(dict.fromkeys(units)),
            tuple(dict.fromkeys(files)),
            tuple(dict.fromkeys(folders)),
            tuple(dict.fromkeys(libraries)),
            is_shared=last.kind == "shared",
            merges_libraries=last.merges_libraries or any(step.inputs for step in steps[1:]),
        )

    def _inputs_of(self, path: str) -> list[str]:
        step = self._steps.get(path)
        built = filter(None, (self._built(step, name) for name in step.libraries)) if step else ()
        return [*step.inputs, *built] if step else []

    def _built(self, step: _Step, library: str) -> str | None:
        """The file that `-l` names, if this build makes it."""
        places = (f"{folder}/lib{library}.{suffix}" for folder in step.folders for suffix in ("so", "a"))
        return next((path for path in places if path in self._steps), None)


def _read_step(words: Sequence[str], directory: str) -> _Step | None:
    from astport.target.requirements import CUDA_LIBRARIES  # `--help` must not wait for the catalog

    if words and _ARCHIVER.fullmatch(os.path.basename(words[0])):
        output, *members = [absolute(directory, word) for word in words if _LINKED_FILE.fullmatch(word)] or [
            ""
        ]
        return _Step("archive", output, members) if members else None
    call = compiler_in(words)
    if call is None or not _STOPS_BEFORE_LINKING.isdisjoint(call):
        return None
    is_device_link = not {"-dlink", "--device-link"}.isdisjoint(call)
    is_archive = is_device_link or not {"-lib", "--lib"}.isdisjoint(call)
    kind = "archive" if is_archive else "program" if {"-shared", "--shared"}.isdisjoint(call) else "shared"
    step = _Step(kind, absolute(directory, "a.out"), merges_libraries=MERGING_FLAG in call)
    for flag, value in _arguments(call[1:]):
        if flag == "-o":
            step.output = absolute(directory, value)
        elif flag == "-l":
            step.libraries += split_list(value)
        elif flag == "-L":
            step.folders += (absolute(directory, each) for each in split_list(value))
        elif (library := _LIBRARY_FILE.fullmatch(os.path.basename(value))) and library[1] in CUDA_LIBRARIES:
            step.libraries.append(library[1])
        else:
            step.inputs.append(absolute(directory, value))
    # HIP links device code along with the program, so that step's object adds nothing.
    return _Step(kind, step.output) if is_device_link else step


def _arguments(call: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The values of -o, -l and -L, and each input file under no flag."""
    words = iter(call)
    for word in words:
        name, equals, value = word.partition("=")
        if name in _VALUE_FLAGS:
            yield _VALUE_FLAGS[name], value if equals else next(words, "")
        elif word.startswith(("-l", "-L")) and word not in ("-lineinfo", "-link", "-lib", "-lto"):
            yield word[:2], word[2:]
        elif not word.startswith("-") and (
            _LINKED_FILE.fullmatch(word) or os.path.splitext(word)[1] in SOURCE_SUFFIXES
        ):
            yield "", word


def _is_toolkit_folder(folder: str) -> bool:
    return toolkit_root(_TOOLKIT_FOLDER.sub("/include", folder)) is not None
