"""From the user's inputs to a project: its commands and its root."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from astport.inputs.database import DATABASE_NAME, read_database
from astport.inputs.folder import file_command, folder_commands
from astport.inputs.reader import CommandReader, absolute, same_file
from astport.inputs.record import written_copies
from astport.model.command import Command, Link
from astport.model.errors import InputError
from astport.model.options import Options


@dataclass(frozen=True, slots=True)
class Project:
    root: Path
    commands: tuple[Command, ...]
    packages: tuple[str, ...] = ()  # installed packages whose headers are to be ported all the same
    links: tuple[Link, ...] = ()


def load_project(inputs: Sequence[Path], flags: Sequence[str], options: Options) -> Project:
    """Reads databases, folders and files. `flags` are added to every command."""
    if not inputs:
        raise InputError("no input: give a compile_commands.json, a folder or source files")
    reader = CommandReader(flags)
    commands: list[Command] = []
    links: list[Link] = []
    databases: list[Path] = []
    folders: list[Path] = []
    for path in dict.fromkeys(Path(absolute(os.getcwd(), str(given))) for given in inputs):
        if database := _database_of(path):
            databases.append(database)
            entries = read_database(database, reader)
            commands += entries.commands
            links += entries.links
        elif os.path.isdir(path):
            folders.append(path)
            commands += folder_commands(path, options.out, reader)
        else:
            commands.append(file_command(path, reader))
    database = databases[0] if databases else None
    root = _given_root(options.root, commands) if options.root else _find_root(commands, folders, database)
    kept = tuple(command for command in commands if not is_excluded(command.source, root, options.exclude))
    if not kept:
        raise InputError("--exclude leaves no source to translate")
    if options.root and (stray := next((c.source for c in kept if not c.source.is_relative_to(root)), None)):
        raise InputError(f"{stray} is outside --root {root}. Choose a wider root, or --exclude the file")
    left_out = set(commands).difference(kept) if links else set()
    return Project(root, kept, links=tuple(link for link in links if left_out.isdisjoint(link.units)))


def is_excluded(path: Path, root: Path, globs: Sequence[str]) -> bool:
    """Whether a glob matches the path from the root, a folder above it, or (with no slash) any one name."""
    if not globs:
        return False
    names = os.path.relpath(path, root).split("/")
    spellings = [*names, *("/".join(names[:end]) for end in range(2, len(names) + 1))]
    for glob in map(os.path.normpath, globs):
        if os.path.isabs(glob):
            if fnmatchcase(str(path), glob) or fnmatchcase(str(path), glob + "/*"):
                return True
        # `**/` also stands for no folder at all.
        elif any(fnmatchcase(text, form) for form in {glob, glob.replace("**/", "")} for text in spellings):
            return True
    return False


def _database_of(path: Path) -> Path | None:
    if os.path.isdir(path):
        own, built = path / DATABASE_NAME, path / "build" / DATABASE_NAME
        if os.path.isfile(own):
            return own
        # With `--out build`, that one is the port's.
        return (
            built if os.path.isfile(built) and str(built) not in written_copies(str(built.parent)) else None
        )
    if not os.path.exists(path):
        raise InputError(f"{path}: no such file or folder")
    return path if path.suffix.lower() == ".json" else None


def _given_root(root: Path, commands: Sequence[Command]) -> Path:
    if not os.path.isdir(root):
        raise InputError(f"--root {root} is not a folder")
    return _above(commands[0].source, root) or Path(os.path.abspath(root))


def _above(path: Path, folder: Path) -> Path | None:
    """The folder as `path` spells it, if it holds the path. Either may go through a link."""
    return next((place for place in (path, *path.parents) if same_file(place, folder)), None)


def _find_root(commands: Sequence[Command], folders: Sequence[Path], database: Path | None) -> Path:
    places = {os.path.dirname(command.source) for command in commands} | set(map(str, folders))
    # A source that is missing along with its folder must not move everything else.
    common = Path(os.path.commonpath(list(filter(os.path.isdir, places)) or list(places)))
    wider = (_above(common, folder) for folder in _likely_roots(database)) if database else ()
    return next((root for root in wider if root and not holds_anything(root)), common)


def _likely_roots(database: Path) -> Iterator[Path]:
    # Editors want the database in the source tree, so it is often a link into the build folder.
    for folder in dict.fromkeys([database.resolve().parent, database.parent]):
        yield from _cmake_source_folder(folder)
    yield database.parent
    for folder in database.parents[:3]:
        if "build" in folder.name.lower():
            yield folder.parent


def _cmake_source_folder(build: Path) -> Iterator[Path]:
    try:
        lines = (build / "CMakeCache.txt").read_bytes().splitlines()
    except OSError:
        return
    for line in lines:
        if line.startswith(b"CMAKE_HOME_DIRECTORY:"):
            yield Path(os.fsdecode(line.partition(b"=")[2]))


def holds_anything(folder: Path) -> bool:
    """Whether a folder is one in which unrelated things lie side by side."""
    shared = ("/", "/tmp", "/var/tmp", "/home", os.path.expanduser("~"), os.environ.get("TMPDIR", "/tmp"))
    return any(same_file(folder, place) for place in shared)
