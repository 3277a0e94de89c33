"""Runs libclang: precompiles shared headers, and parses a unit into facts."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from astport.cache import Cache, stamp
from astport.frontend.declarations import Owners
from astport.frontend.diagnostics import first_error, read_errors, read_skipped
from astport.frontend.libclang import RESOURCE_DIR, cindex, file_name
from astport.frontend.requests import Environment, FileText, Precompiled, UnitFacts, UnitRequest
from astport.frontend.walk import Walk
from astport.syntax.facts import Diagnostic, Fact
from astport.syntax.regions import Regions
from astport.syntax.respelling import alias_flags

_HEADERS = os.path.join(os.path.dirname(__file__), "headers")
_PRELUDE = os.path.join(_HEADERS, "prelude.h")
# CXTranslationUnit_Flags
_PREPROCESSING_RECORD, _INCOMPLETE, _FOR_SERIALIZATION, _SKIP_BODIES, _KEEP_GOING = 1, 2, 0x10, 0x40, 0x200
_CONDITION = re.compile(rb"#[ \t]*(?:el)?if(?:n?def)?\b((?:[^\n\\]++|\\\r?\n)*)")
_WRONG_SIDE = re.compile(r"reference to __(device|host)__ .* in __host__ __device__")


class NoParse(Exception):
    """libclang gave no AST. The message says why."""


@cache
def _index() -> Any:
    return cindex.Index.create(excludeDecls=True)


def _flags(
    environment: Environment, own: Sequence[str], stand_ins: str, base: Precompiled | None
) -> list[str]:
    toolkit = environment.toolkit
    flags = ["-x", environment.language, *environment.dialect, "-w", "-ferror-limit=0", "-fno-spell-checking"]
    if base:
        # astport has checked the headers' stamps, and it touches the file to keep it in the cache.
        flags += ["-include-pch", base.path, "-Xclang", "-fno-validate-pch"]
    if environment.language == "cuda":
        major, minor = toolkit.release
        flags += ["--cuda-host-only", "-nocudainc", "-nocudalib", f"--cuda-path={_HEADERS}"]
        flags += [
            "-Xclang",
            f"-target-sdk-version={major}.{minor}",
            "-Xclang",
            "-fcuda-allow-variadic-functions",
        ]
        flags += [
            f"-DASTPORT_TOOLKIT_VERSION={toolkit.version}",
            "-isystem",
            f"{RESOURCE_DIR}/include/cuda_wrappers",
        ]
        flags += [] if base else ["-include", _PRELUDE]
    flags += [*environment.macros, *own]
    for folder in (_HEADERS, *environment.installed_folders, *toolkit.folders):
        flags += ["-isystem", folder]
    return [*flags, "-idirafter", stand_ins]


def _parse(path: str, flags: Sequence[str], texts: Sequence[tuple[str, bytes]], options: int) -> Any:
    try:
        return _index().parse(
            os.fsencode(path),
            [os.fsencode(flag) for flag in flags],
            [(os.fsencode(name), text) for name, text in texts],
            options | _PREPROCESSING_RECORD,
        )
    except cindex.TranslationUnitLoadError:
        raise NoParse("libclang could not parse it") from None


def precompile(
    environment: Environment, headers: Sequence[str], base: Precompiled | None, stand_ins: str, store: Cache
) -> Precompiled:
    """Adds headers to `base`, or to the prelude. Function bodies are skipped: no fact comes from them."""
    name = f"pch-{os.urandom(8).hex()}"
    store.write(f"{name}.h", "".join(f"#include <{header}>\n" for header in headers).encode())
    flags = [*_flags(environment, (), stand_ins, base), "-Xclang", "-fno-pch-timestamp"]
    unit = _parse(store.path(f"{name}.h"), flags, (), _INCOMPLETE | _FOR_SERIALIZATION | _SKIP_BODIES)
    if error := first_error(unit):
        raise NoParse(error)
    try:
        unit.save(os.fsencode(store.path(name)))
    except cindex.TranslationUnitSaveError as failure:
        raise NoParse(str(failure)) from None
    walk = Walk(Owners(unit, (), ()), frozenset())
    walk.read_inclusions()
    paths = sorted(set(map(file_name, walk.other_headers)))
    conditions = b" ".join(b" ".join(_CONDITION.findall(Path(path).read_bytes())) for path in paths)
    return Precompiled(
        store.path(name),
        zlib.crc32(Path(store.path(name)).read_bytes()),
        (*(base.headers if base else ()), *headers),
        (*(base.stamps if base else ()), *map(stamp, paths)),
        frozenset(re.findall(rb"[A-Za-z_]\w*", conditions)) | (base.tested_macros if base else frozenset()),
    )


def parse_unit(
    request: UnitRequest, base: Precompiled | None, stand_ins: str, watched: frozenset[bytes]
) -> UnitFacts:
    """Parses for the host, and again with the device's branches switched on where the code has any."""
    host = _Pass(request, None, base, stand_ins, watched)
    passes = [host]
    errors = host.errors
    if request.device_arch is not None:
        device = _Pass(request, request.device_arch, base, stand_ins, watched)
        passes.append(device)
        # nvcc never checks device code for the host, so an error counts only where its side is taken.
        host_only = {path: Regions(spans) for path, spans in device.skipped.items()}
        errors = [(path, error) for path, error in errors if error.offset in host_only.get(path, ())]
        errors += [(path, error) for path, error in device.errors if not _WRONG_SIDE.match(error.message)]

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
        {path: list(dict.fromkeys(found)) for path, found in facts.items()},
        tuple(sorted({include for each in passes for include in each.walk.computed_includes})),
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
        texts = [(file.path, _respelled(file)) for file in request.files]
        unit = _parse(request.files[0].path, flags, texts, _KEEP_GOING)
        toolkit_folders = (
            *environment.toolkit.folders,
            _HEADERS,
            stand_ins,
            f"{RESOURCE_DIR}/include/__clang_cuda",
        )
        owners = Owners(unit, request.files, toolkit_folders)
        self.walk = Walk(owners, watched)
        self.walk.run()
        self.errors: list[tuple[str, Diagnostic]] = list(read_errors(owners))
        self.skipped = read_skipped(owners) if arch is not None else {}
        self.other_headers = set(map(file_name, self.walk.other_headers))


def _respelled(file: FileText) -> bytes:
    if not file.respellings:
        return file.text
    text = bytearray(file.text)
    for edit in file.respellings:
        text[edit.start : edit.end] = edit.text
    return bytes(text)
