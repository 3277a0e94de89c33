"""Runs libclang: precompiles shared headers, and parses a unit into facts."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from astport.analysis.cache import Cache
from astport.frontend.declarations import Owners
from astport.frontend.diagnostics import first_error, missing_headers, read_errors
from astport.frontend.handles import find_conversions
from astport.frontend.libclang import (
    RESOURCE_DIR,
    cindex,
    file_name,
    inclusions,
    index,
    parse,
    skipped_ranges,
)
from astport.frontend.requests import Environment, FileText, Precompiled, UnitFacts, UnitRequest
from astport.frontend.spaces import find_missing_spaces
from astport.frontend.walk import Walk
from astport.model import Span
from astport.model.stamps import digest, stamp
from astport.text.facts import Diagnostic, Fact
from astport.text.regions import Regions
from astport.text.respelling import alias_flags

_HEADERS = os.path.join(os.path.dirname(__file__), "headers")
_PRELUDE = os.path.join(_HEADERS, "prelude.h")
_SYSTEM_FOLDERS = ("/usr/include", "/usr/local/include")
_FOLDER_FLAGS = ("-I", "-iquote", "-isystem")
# CXTranslationUnit_Flags
_PREPROCESSING_RECORD, _INCOMPLETE, _FOR_SERIALIZATION, _SKIP_BODIES, _KEEP_GOING = 1, 2, 0x10, 0x40, 0x200
_CONDITION = re.compile(rb"#[ \t]*(?:el)?if(?:n?def)?\b((?:[^\n\\]++|\\\r?\n)*)")
_WRONG_SIDE = re.compile(r"reference to __(device|host)__ .* in __host__ __device__")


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
    environment: Environment, headers: Sequence[str], base: Precompiled | None, stand_ins: str, store: Cache
) -> Precompiled:
    """Adds headers to `base`, or to the prelude. Function bodies are skipped: no fact comes from them."""
    name = f"pch-{os.urandom(8).hex()}"
    store.write(f"{name}.h", "".join(f"#include <{header}>\n" for header in headers).encode())
    flags = [*_flags(environment, (), stand_ins, base), "-Xclang", "-fno-pch-timestamp"]
    options = _INCOMPLETE | _FOR_SERIALIZATION | _SKIP_BODIES
    try:
        unit = index().parse(
            os.fsencode(store.path(f"{name}.h")), [*map(os.fsencode, flags)], options=options
        )
        if error := first_error(unit):
            raise NoParse(error)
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
    request: UnitRequest, base: Precompiled | None, stand_ins: str, watched: frozenset[bytes], store: Cache
) -> UnitFacts:
    """Parses for the host, and again with the device's branches switched on where the code has any."""
    remaps = (flag for file in request.files if file.respellings for flag in _remap(file, store))
    request = request._replace(flags=(*request.flags, *remaps))
    host = _Pass(request, None, base, stand_ins, watched)
    passes = [host]
    errors = host.errors
    if request.device_arch is not None:
        recorded = request._replace(record_macros=request.record_macros or bool(errors))
        device = _Pass(recorded, request.device_arch, base, stand_ins, watched)
        passes.append(device)
        # nvcc never checks device code for the host, so an error counts only where its side is taken.
        errors = [(path, error) for path, error in errors if error.offset in device.skipped(path)]
        errors += [(path, error) for path, error in device.errors if not _WRONG_SIDE.match(error.message)]

    if changed := [file.path for file in request.files if Path(file.path).read_bytes() != file.text]:
        raise NoParse(f"{changed[0]} changed during the run")
    if any(error.missing_header for _, error in errors):
        # Most other errors follow from that one. Those with a flag of their own do not.
        errors = [(path, error) for path, error in errors if error.missing_header or error.option]

    facts: dict[str, list[Fact]] = {file.path: [] for file in request.files}
    for each in passes:
        for path, found in each.walk.facts.items():
            facts[path] += found
    for path, error in errors:
        facts[path].append(error)
    return UnitFacts(
        # Facts of different kinds may be equal as tuples.
        {path: list({(type(fact), fact): fact for fact in found}.values()) for path, found in facts.items()},
        tuple(sorted({include for each in passes for include in each.computed_includes})),
        tuple(stamp(path) for path in sorted({path for each in passes for path in each.other_headers})),
    )


class _Pass:
    """One parse of a unit, and what was read from it."""

    def __init__(
        self,
        request: UnitRequest,
        arch: int | None,
        base: Precompiled | None,
        stand_ins: str,
        watched: frozenset[bytes],
    ) -> None:
        environment = request.environment
        aliases = alias_flags(environment.toolkit.release, arch) if environment.language == "cuda" else []
        flags = _flags(environment, [*request.flags, *aliases], stand_ins, base)
        options = _KEEP_GOING | _PREPROCESSING_RECORD * request.record_macros
        unit = parse(request.files[0].path, flags, options, instantiate=request.instantiate)
        if unit is None:
            raise NoParse("libclang could not parse it")
        self._unit = unit
        toolkit_folders = (
            *environment.toolkit.folders,
            _HEADERS,
            stand_ins,
            f"{RESOURCE_DIR}/include/__clang_cuda",
        )
        owners = Owners(unit, request.files, toolkit_folders)
        self.walk = Walk(owners, watched)
        self.walk.run()
        for path, conversion in find_conversions(owners, request.files):
            self.walk.facts[path].append(conversion)
        self.errors: list[tuple[str, Diagnostic]] = list(read_errors(owners))
        if environment.language == "cuda":
            missing, self.errors = find_missing_spaces(owners, request.files, self.errors)
            for path, spaces in missing:
                self.walk.facts[path].append(spaces)
        # A header that is missing now may be installed later, so its places count among those that were read.
        folders = (*_SYSTEM_FOLDERS, *(folder for flag, folder in pairwise(flags) if flag in _FOLDER_FLAGS))
        self.other_headers = {f"{folder}/{name}" for name in missing_headers(unit) for folder in folders}
        self.computed_includes: set[tuple[str, str]] = set()
        for header, handle, offset in inclusions(unit):
            if not owners.file(header):
                self.other_headers.add(file_name(header))
            if (includer := owners.file(handle)) and includer.text[offset : offset + 1] not in b'<"':
                self.computed_includes.add((includer.path, file_name(header)))

    def skipped(self, path: str) -> Regions:
        return Regions(Span(*ends) for ends in skipped_ranges(self._unit, path))


def _remap(file: FileText, store: Cache) -> tuple[str, ...]:
    """The flags that make clang read a file's respelled text in its place."""
    text = bytearray(file.text)
    for edit in file.respellings:
        text[edit.start : edit.end] = edit.text
    name = f"text-{digest(bytes(text))}"
    store.write(name, bytes(text))
    original = store.link(file.path) if ";" in file.path else file.path  # the flag splits at its first `;`
    return "-Xclang", "-remap-file", "-Xclang", f"{original};{store.path(name)}"
