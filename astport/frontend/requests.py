"""What the frontend is asked and what it answers. Importing this does not load libclang."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from astport.model import Edit
from astport.model.stamps import Stamp
from astport.target.toolkit import Toolkit
from astport.text.macros import Definition
from astport.tree.nodes import ClangError, Function, Node

SKIMMING = "--system-header-prefix="  # with a header's name, the flag that has its function bodies skipped


class Environment(NamedTuple):
    """All that gives system headers their meaning. Units that share it can share a precompiled header."""

    language: str
    dialect: tuple[str, ...]
    toolkit: Toolkit
    installed_folders: tuple[str, ...]
    macros: tuple[str, ...]  # the -D and -U flags that system headers may test


class Precompiled(NamedTuple):
    path: str
    checksum: int
    headers: tuple[str, ...]  # as units include them; none for the prelude alone
    stamps: tuple[Stamp, ...]  # the headers in it, and in those that it is built on
    tested_macros: frozenset[bytes]  # defining one of these earlier could change its meaning
    sought: frozenset[str] = frozenset()  # the names that its headers leave to the include path


class FileText(NamedTuple):
    path: str
    text: bytes
    sites: tuple[int, ...]  # sorted offsets; a statement with none is not entered
    respellings: tuple[Edit, ...]  # each keeps its length, and makes clang read what nvcc would
    is_restored: bool = False  # the file itself holds the port of this text


class Watch(NamedTuple):
    """What the passes want nodes for."""

    names: frozenset[bytes]  # the last components of names, and operators
    types: frozenset[str]  # a template's instantiation for one of these is walked whole


class UnitRequest(NamedTuple):
    environment: Environment
    flags: tuple[str, ...]  # the unit's own include folders, macros and forced includes
    files: tuple[FileText, ...]  # the source, then the project's headers that it may reach
    device_arch: int | None  # __CUDA_ARCH__ for a second parse, if the code asks for it
    instantiate: bool  # function templates too
    record_macros: bool  # which is slow, and needed only if the project defines a watched name
    walked_whole: frozenset[str]  # the files whose host statements are walked even if they hold no site
    names_handles: bool  # an integer that is a pointer in HIP, or a function that takes one
    repeated: frozenset[str]  # the headers that another unit walks in the same configuration
    aliases: frozenset[bytes]  # the macros that are only another name for a function
    spaces: dict[bytes, frozenset[str]]  # the words and macros that give an execution space
    shares_nodes: bool  # the equal statements of instantiations are read and kept once
    macros: tuple[Definition, ...]  # the project's, if a parse of it may instantiate templates


class ParsedFile(NamedTuple):
    nodes: list[Node]  # those that are anchored in the file
    live: list[int]  # the offsets of its declarations and statements that were compiled


class ParsedUnit(NamedTuple):
    files: dict[str, ParsedFile]
    functions: list[Function]
    errors: list[ClangError]
    computed_includes: tuple[tuple[str, str], ...]  # includer and header, where a macro names the header
    stamps: tuple[Stamp, ...]  # the other headers that it read or missed, but for precompiled ones


class Store(Protocol):
    """A folder for the files that a parse makes."""

    def path(self, name: str) -> str: ...

    def write(self, name: str, data: bytes) -> None: ...

    def link(self, target: str) -> str: ...
