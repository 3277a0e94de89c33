"""Runs libclang: precompiles shared headers, and parses a unit into nodes."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from astport.frontend.declarations import Declarations
from astport.frontend.defaulted import IgnoredMark, ignored_marks
from astport.frontend.errors import errors_of, missing_headers, read_errors
from astport.frontend.host_calls import host_call_errors, in_unmarked, suspects_among
from astport.frontend.libclang import (
    RESOURCE_DIR,
    cindex,
    file_name,
    inclusions,
    index,
    parse,
    skipped_ranges,
)
from astport.frontend.places import word_at
from astport.frontend.redeclarations import without_consequences
from astport.frontend.requests import (
    SKIMMING,
    Environment,
    FileText,
    ParsedFile,
    ParsedUnit,
    Precompiled,
    Store,
    UnitRequest,
    Watch,
)
from astport.frontend.sharing import SharedNodes, SharedValues
from astport.frontend.spaces import with_missing_spaces
from astport.frontend.walk import Walk
from astport.model import Span
from astport.model.stamps import digest, stamp
from astport.text.regions import Regions
from astport.text.respelling import alias_flags
from astport.text.variants import without_variants
from astport.tree.nodes import ClangError, ErrorKind

_HEADERS = os.path.join(os.path.dirname(__file__), "headers")
_PRELUDE = os.path.join(_HEADERS, "prelude.h")
_SYSTEM_FOLDERS = ("/usr/include", "/usr/local/include")
_FOLDER_FLAGS = ("-I", "-iquote", "-isystem")
# CXTranslationUnit_Flags
_PREPROCESSING_RECORD, _INCOMPLETE, _FOR_SERIALIZATION, _SKIP_BODIES, _KEEP_GOING = 1, 2, 0x10, 0x40, 0x200
_ABOUT_A_MEMBER = (ErrorKind.NO_OVERLOAD, ErrorKind.WRONG_SIDE, ErrorKind.HOST_FUNCTION)
_CONDITION = re.compile(rb"#[ \t]*(?:el)?if(?:n?def)?\b((?:[^\n\\]++|\\\r?\n)*)")


class NoParse(Exception):
    """libclang gave no AST. The message says why."""


def _flags(
    environment: Environment, own: Sequence[str], stand_ins: str, base: Precompiled | None
) -> list[str]:
    toolkit = environment.toolkit
    flags = ["-x", environment.language, *environment.dialect, "-w", "-ferror-limit=0", "-fno-spell-checking"]
    if base:
        # astport has checked the headers' stamps itself.
        flags += ["-include-pch", base.path, "-Xclang", "-fno-validate-pch"]
    if environment.language == "cuda":
        major, minor = toolkit.release
        flags += ["--cuda-host-only", "-nocudainc", "-nocudalib", f"--cuda-path={_HEADERS}"]
        flags += ["-Xclang", f"-target-sdk-version={major}.{minor}"]
        flags += ["-Xclang", "-fcuda-allow-variadic-functions"]
        flags += [f"-DASTPORT_TOOLKIT_VERSION={toolkit.version}"]
        flags += ["-isystem", f"{RESOURCE_DIR}/include/cuda_wrappers"]
        flags += [] if base else ["-include", _PRELUDE]
    # CUB would find the stand-in for NVTX, and build on its internals.
    flags += ["-DCCCL_DISABLE_NVTX", *environment.macros, *own]
    for folder in (_HEADERS, *environment.installed_folders, *toolkit.folders):
        flags += ["-isystem", folder]
    return [*flags, "-idirafter", stand_ins]


def precompile(
    environment: Environment, headers: Sequence[str], base: Precompiled | None, stand_ins: str, store: Store
) -> Precompiled:
    """Adds headers to `base`, or to the prelude. Function bodies are skipped: no node comes from them."""
    name = f"pch-{os.urandom(8).hex()}"
    store.write(f"{name}.h", "".join(f"#include <{header}>\n" for header in headers).encode())
    flags = [*_flags(environment, (), stand_ins, base), "-Xclang", "-fno-pch-timestamp"]
    options = _INCOMPLETE | _FOR_SERIALIZATION | _SKIP_BODIES
    try:
        unit = index().parse(
            os.fsencode(store.path(f"{name}.h")), [*map(os.fsencode, flags)], options=options
        )
        for error in errors_of(unit):
            raise NoParse(error.spelling)
        unit.save(os.fsencode(store.path(name)))
    except (cindex.TranslationUnitLoadError, cindex.TranslationUnitSaveError) as failure:
        raise NoParse(str(failure)) from None
    paths = sorted({file_name(header) for header, _, _ in inclusions(unit)})
    conditions = b" ".join(b" ".join(_CONDITION.findall(Path(path).read_bytes())) for path in paths)
    return Precompiled(
        store.path(name),
        zlib.crc32(Path(store.path(name)).read_bytes()),
        (*(base.headers if base else ()), *headers),
        (*(base.stamps if base else ()), *map(stamp, paths)),
        frozenset(re.findall(rb"[A-Za-z_]\w*", conditions)) | (base.tested_macros if base else frozenset()),
    )


def parse_unit(
    request: UnitRequest, base: Precompiled | None, stand_ins: str, watch: Watch, store: Store
) -> ParsedUnit:
    """A unit's nodes and errors. It is read again if a mark that nvcc ignores may be what clang rejects."""

    def read(request: UnitRequest) -> tuple[list[_Parse], list[ClangError]]:
        return _read_sides(_remapped(request, store), base, stand_ins, watch, SharedValues())

    parses, errors = read(request)
    is_about_a_side = request.environment.language == "cuda" and any(
        each.kind in _ABOUT_A_MEMBER for each in errors
    )
    if is_about_a_side and (marks := list(ignored_marks(parses[-1].declarations))):
        unmarked, remaining = read(
            request._replace(files=tuple(_without(marks, file) for file in request.files))
        )
        if len(remaining) < len(errors):
            parses, errors = unmarked, [*remaining, *(each.error for each in marks)]
    errors = without_consequences([*errors, *parses[-1].host_calls(errors)])

    texts = (
        (file, without_variants(Path(file.path).read_bytes()))
        for file in request.files
        if not file.is_restored
    )
    if changed := [file.path for file, text in texts if text != file.text]:
        raise NoParse(f"{changed[0]} changed during the run")
    if any(error.kind is ErrorKind.MISSING_HEADER for error in errors):
        # Most other errors follow from that one.
        errors = [error for error in errors if error.kind is ErrorKind.MISSING_HEADER or error.has_flag]

    files, kept = {}, SharedNodes().among if request.shares_nodes else list
    for path in (file.path for file in request.files):
        nodes = kept(node for each in parses for node in each.walk.listed[path])
        live = sorted({offset for each in parses for offset in each.walk.live[path]})
        files[path] = ParsedFile([*nodes, *(error for error in errors if error.context.path == path)], live)
    return ParsedUnit(
        files,
        kept(function for each in parses for function in each.walk.functions),
        errors,
        tuple(sorted({include for each in parses for include in each.computed_includes})),
        tuple(stamp(path) for path in sorted({path for each in parses for path in each.other_headers})),
    )


def _read_sides(
    request: UnitRequest, base: Precompiled | None, stand_ins: str, watch: Watch, values: SharedValues
) -> tuple[list[_Parse], list[ClangError]]:
    """Parses for the host, and again with the device's branches switched on where the code has any."""
    parses = [_Parse(request, None, base, stand_ins, watch, values)]
    whole = request._replace(
        flags=tuple(flag for flag in request.flags if not flag.startswith(SKIMMING)), instantiate=True
    )
    if parses[0].walk.wrappers.lacks_instantiations and whole != request:
        parses = [_Parse(request := whole, None, base, stand_ins, watch, values)]
    errors = parses[0].errors
    if request.device_arch is not None:
        recorded = request._replace(record_macros=request.record_macros or bool(errors))
        parses.append(device := _Parse(recorded, request.device_arch, base, stand_ins, watch, values))
        # nvcc never checks device code for the host, so an error counts only where its side is taken.
        errors = [error for error in errors if error.at in device.skipped(error.context.path)]
        errors += [error for error in device.errors if error.kind is not ErrorKind.WRONG_SIDE]
    return parses, errors


def _without(marks: Sequence[IgnoredMark], file: FileText) -> FileText:
    blanks = (each.blank for each in marks if each.error.context.path == file.path)
    return file._replace(respellings=(*file.respellings, *blanks))


def _remapped(request: UnitRequest, store: Store) -> UnitRequest:
    remaps = (
        flag for file in request.files if file.respellings or file.is_restored for flag in _remap(file, store)
    )
    return request._replace(flags=(*request.flags, *remaps))


class _Parse:
    """One parse of a unit, and what was read from it."""

    def __init__(
        self,
        request: UnitRequest,
        arch: int | None,
        base: Precompiled | None,
        stand_ins: str,
        watch: Watch,
        values: SharedValues,
    ) -> None:
        environment = request.environment
        aliases = alias_flags(environment.toolkit.release, arch) if environment.language == "cuda" else []
        flags = _flags(environment, [*request.flags, *aliases], stand_ins, base)
        options = _KEEP_GOING | _PREPROCESSING_RECORD * request.record_macros
        unit = parse(request.files[0].path, flags, options, instantiate=request.instantiate)
        if unit is None:
            raise NoParse("libclang could not parse it")
        self._unit, self._request, self._flags = unit, request, flags
        self._toolkit_folders = (
            *environment.toolkit.folders,
            _HEADERS,
            stand_ins,
            f"{RESOURCE_DIR}/include/__clang_cuda",
        )
        declarations = self.declarations = Declarations(
            unit, request.files, self._toolkit_folders, watch.names, values
        )
        self.walk = Walk(declarations, request, watch)
        self.walk.run()
        self.errors = list(read_errors(declarations))
        if environment.language == "cuda":
            self.errors = with_missing_spaces(declarations, self.walk.functions, self.errors)
        # A header that is missing now may be installed later, so its places count among those that were read.
        folders = (*_SYSTEM_FOLDERS, *(folder for flag, folder in pairwise(flags) if flag in _FOLDER_FLAGS))
        self.other_headers = {f"{folder}/{name}" for name in missing_headers(unit) for folder in folders}
        self.computed_includes: set[tuple[str, str]] = set()
        for header, handle, offset in inclusions(unit):
            if not declarations.file(header):
                self.other_headers.add(file_name(header))
            if (includer := declarations.file(handle)) and includer.text[offset : offset + 1] not in b'<"':
                self.computed_includes.add((includer.path, file_name(header)))

    def host_calls(self, known: Sequence[ClangError]) -> list[ClangError]:
        """The further errors that clang gives for host functions when it compiles for the device."""
        request = self._request
        unmarked = in_unmarked(self.walk.called_on_device.values(), self.declarations)
        suspects = list(suspects_among((*self.walk.calls_on_both_sides, *unmarked), self.declarations))
        if not (suspects or self.walk.destroys_on_host):
            return []
        # The target stays the host's, so the precompiled headers still serve.
        flags = [*self._flags, "-Xclang", "-fcuda-is-device"]
        unit = parse(request.files[0].path, flags, _KEEP_GOING, instantiate=request.instantiate)
        if unit is None:
            return []
        errors = read_errors(Declarations(unit, request.files, self._toolkit_folders, (), SharedValues()))
        # A function that gets its missing qualifiers is no longer the host's alone.
        mended = {
            word_at((file, each.at)).decode()
            for each in known
            if each.kind is ErrorKind.MISSING_SPACES
            for file in request.files
            if file.path == each.context.path
        }
        places = {(each.context.path, each.at) for each in known}
        return [
            each
            for each in host_call_errors(errors, suspects)
            if (each.context.path, each.at) not in places
            and each.arguments[0].partition("<")[0] not in mended
        ]

    def skipped(self, path: str) -> Regions:
        return Regions(Span(*ends) for ends in skipped_ranges(self._unit, path))


def _remap(file: FileText, store: Store) -> tuple[str, ...]:
    """The flags that make clang read a file's respelled text in its place."""
    text = bytearray(file.text)
    for edit in file.respellings:
        text[edit.start : edit.end] = edit.text
    name = f"text-{digest(bytes(text))}"
    store.write(name, bytes(text))
    original = store.link(file.path) if ";" in file.path else file.path  # the flag splits at its first `;`
    return "-Xclang", "-remap-file", "-Xclang", f"{original};{store.path(name)}"
