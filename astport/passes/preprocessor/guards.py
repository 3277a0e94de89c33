"""Keeps the meaning of tests of nvcc's macros, the toolkit's version and its headers' guards."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Fix, insert, replace
from astport.passes.base import Instances, Pass, visits
from astport.passes.file import File
from astport.passes.preprocessor.host_pass import host_only_versions, only_sets_qualifiers
from astport.target.behaviour import BEHAVIOUR
from astport.target.catalog import Kind
from astport.text import Branch
from astport.tree.nodes import Call, NameUse, Role

TARGET_HEADER = "runtime/cuda_target.h"
_MACROS: dict[str, list[str]] = BEHAVIOUR["guards"]["macros"]


@visits(NameUse, *_MACROS, instances=Instances.FIRST)
def keep_nvcc_macro(file: File, use: NameUse) -> Iterator[Fix]:
    written, group = file.tree.syntax(use), file.source.group_of(file.source.token_at(use.at))
    if written is None or written.role is Role.DEFINED or _keeps_its_meaning(file, use.word, group):
        return
    as_tested, as_value = _MACROS[use.word]
    if use.word == "__CUDA_ARCH__" and group and only_sets_qualifiers(file, group):
        as_tested, as_value = _MACROS["__CUDA_ARCH_LIST__"]  # which both passes have
    elif use.word == "__CUDA_ARCH__" and group:
        for offset in host_only_versions(file, group):
            is_after_a_name = file.word_span(offset).start != offset or offset == len(file.source.text)
            edit = insert(offset, b" ASTPORT_HOST_DEVICE" if is_after_a_name else b"ASTPORT_HOST_DEVICE ")
            yield Fix("clang checks device code in its host pass too", (edit,), (TARGET_HEADER,))
    name = as_tested if _is_defined_test(file, written) else as_value
    needs = (TARGET_HEADER,) if name.startswith("ASTPORT_") else ()
    reason = f"HIP does not define `{use.word}`; `{name}` keeps its meaning"
    yield Fix(reason, (replace(file.word_span(use.at), name.encode()),), needs)


@visits(NameUse, instances=Instances.FIRST)
def keep_header_test(file: File, use: NameUse) -> Iterator[Fix]:
    symbol, written = file.active_symbol([use]), file.tree.syntax(use)
    if (
        symbol is None
        or written is None
        or not (symbol.kind is Kind.GUARD or symbol.compat == "libraries/versions.h")
    ):
        return
    if symbol.kind is Kind.GUARD:
        # A project that stands in for the header defines its guard too. HIP has one header for the driver
        # and the runtime, so its guard says less than cuda.h's.
        is_test = _is_defined_test(file, written) or written.role is Role.DEFINED
        guard = (
            symbol if is_test and (symbol.declared_in != "cuda.h" or file.context.has_driver_header) else None
        )
    else:
        name = BEHAVIOUR["guards"]["library-guards"].get(symbol.library, "")
        guard = file.catalog.get(name) if _is_defined_test(file, written) else None
    if guard and guard.hip_name:
        reason = f"`{symbol.name}` shows that a CUDA header is included; `{guard.hip_name}` shows its twin"
        yield Fix(reason, (replace(file.word_span(use.at), guard.hip_name.encode()),))


def _is_defined_test(file: File, written: NameUse) -> bool:
    """A macro's body may hold `defined` too."""
    parent = file.tree.parent(written) if file.in_macro(written.at) else None
    return (
        written.role is Role.DEFINED_TESTED
        or (isinstance(parent, Call) and parent.name == "defined")
        or file.source.before(file.source.token_at(written.at)) == b"defined"
    )


def _keeps_its_meaning(file: File, name: str, group: list[Branch] | None) -> bool:
    if name.encode() in file.platforms.fixed or (group and file.platforms.knows_hip(group)):
        return True
    if name == "__CUDA__":  # nvcc does not define it, so it counts only where code asks which compiler it has
        return not (group and b"__clang__" in file.platforms.tested(group))
    if name == "__NVCC__":
        return bool(group and all(_only_steers_nvcc(file, branch) for branch in group))
    return name == "CUDA_VERSION" and not file.context.has_driver_header and group is not None


def _only_steers_nvcc(file: File, branch: Branch) -> bool:
    """Pragmas that are shown to nvcc alone, or hidden from it, are no concern of another compiler."""
    body = file.source.within(branch.body)
    pragmas = (line for line in file.source.directives_in(body) if line.keyword == b"pragma")
    return sum(len(line.tokens) for line in pragmas) >= len(body) and b"unroll" not in file.source.run(body)


PASS = Pass(
    "guards",
    "Keeps the meaning of __CUDA_ARCH__, version tests and toolkit include guards",
    (keep_nvcc_macro, keep_header_test),
)
