"""Keeps the meaning of tests of nvcc's macros, the toolkit's version and its headers' guards."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Fix, display, insert, replace
from astport.passes.base import Pass
from astport.semantics.host_pass import host_only_twins, only_sets_qualifiers
from astport.semantics.view import View
from astport.target.catalog import Kind
from astport.text import Branch
from astport.text.facts import Origin, Reference

TARGET_HEADER = "runtime/cuda_target.h"
# For each macro: what stands for it where it is only tested for being defined, and for its value.
_TWINS = {
    b"__CUDA_ARCH__": (b"__HIP_DEVICE_COMPILE__", b"ASTPORT_CUDA_ARCH"),
    b"__CUDA_ARCH_LIST__": (b"__HIPCC__", b"ASTPORT_CUDA_ARCH_LIST"),
    b"__CUDACC__": (b"__HIPCC__", b"__HIPCC__"),
    b"__NVCC__": (b"__HIPCC__", b"__HIPCC__"),
    b"__CUDACC_RTC__": (b"__HIPCC_RTC__", b"__HIPCC_RTC__"),
    b"__CUDACC_RDC__": (b"__CLANG_RDC__", b"__CLANG_RDC__"),
    b"__CUDACC_EXTENDED_LAMBDA__": (b"__HIPCC__", b"__HIPCC__"),
    b"__CUDACC_RELAXED_CONSTEXPR__": (b"__HIPCC__", b"__HIPCC__"),
    b"__CUDACC_VER_MAJOR__": (b"__HIPCC__", b"ASTPORT_NVCC_MAJOR"),
    b"__CUDACC_VER_MINOR__": (b"__HIPCC__", b"ASTPORT_NVCC_MINOR"),
    b"__CUDACC_VER_BUILD__": (b"__HIPCC__", b"ASTPORT_NVCC_BUILD"),
    b"CUDA_VERSION": (b"HIP_VERSION", b"ASTPORT_CUDA_VERSION"),
    b"CUDART_VERSION": (b"HIP_VERSION", b"ASTPORT_CUDA_VERSION"),
    b"__CUDART_API_VERSION": (b"HIP_VERSION", b"ASTPORT_CUDA_VERSION"),
    b"__CUDA__": (b"__HIP__", b"__HIP__"),
}
# The port always defines a library's version, so its header's guard has to say whether it is there.
_LIBRARY_GUARDS = {
    "CUBLAS": "CUBLAS_API_H_",
    "CUDNN": "CUDNN_H_",
    "CUFFT": "_CUFFT_H_",
    "CURAND": "CURAND_H_",
    "CUSOLVER": "CUSOLVER_COMMON_H_",
    "CUSPARSE": "CUSPARSE_H_",
}
_DEFINED_TESTS = (b"defined", b"ifdef", b"ifndef", b"elifdef", b"elifndef")


def run(view: View) -> Iterator[Fix]:
    source = view.source
    groups = {branch.directive.tokens.start: branch.group for branch in source.branches}
    two_sided = {}
    for token in source.find(*_TWINS):
        directive = source.directive_at(token)
        group = groups.get(directive.tokens.start) if directive else None
        if _keeps_its_meaning(view, token, group):
            continue
        word = source.words[token]
        twins = _TWINS[word]
        if word == b"__CUDA_ARCH__" and group and only_sets_qualifiers(view, group):
            twins = _TWINS[b"__CUDA_ARCH_LIST__"]  # which both passes have
        elif word == b"__CUDA_ARCH__" and group:
            two_sided[group[0]] = group
        twin = twins[0 if _is_defined_test(view, token) else 1]
        needs = (TARGET_HEADER,) if twin.startswith(b"ASTPORT_") else ()
        reason = f"HIP does not define `{display(word)}`; `{display(twin)}` keeps its meaning"
        yield Fix(reason, (replace(source.span(token), twin),), needs)

    for offset in (offset for group in two_sided.values() for offset in host_only_twins(view, group)):
        is_after_a_name = source.starts[source.token_at(offset)] != offset or offset == len(source.text)
        edit = insert(offset, b" ASTPORT_HOST_DEVICE" if is_after_a_name else b"ASTPORT_HOST_DEVICE ")
        yield Fix("clang checks device code in its host pass too", (edit,), (TARGET_HEADER,), typed=False)
    yield from _header_guards(view)
    yield from _library_tests(view)


def _library_tests(view: View) -> Iterator[Fix]:
    source = view.source
    for use in view.uses:
        if use.symbol.compat != "libraries/versions.h" or not _is_defined_test(view, use.token):
            continue
        guard = view.catalog.get(_LIBRARY_GUARDS.get(use.symbol.name.partition("_")[0], ""))
        if guard and guard.twin and not view.platforms.amd_only(source.starts[use.token]):
            reason = (
                f"`{use.symbol.name}` shows that a CUDA header is included; `{guard.twin}` shows its twin"
            )
            yield Fix(reason, (replace(source.span(use.token), guard.twin.encode()),), typed=use.typed)


def _header_guards(view: View) -> Iterator[Fix]:
    source = view.source
    for use in view.uses:
        symbol = use.symbol
        if (
            symbol.kind is not Kind.GUARD
            or not symbol.twin
            or view.platforms.amd_only(source.starts[use.token])
        ):
            continue
        # A project that stands in for the header defines its guard too.
        if not _is_defined_test(view, use.token) and source.words[use.token - 1] not in (b"define", b"undef"):
            continue
        # HIP has one header for the driver and the runtime, so its guard says less than cuda.h's.
        if symbol.declared_in != "cuda.h" or view.setting.has_driver_header:
            reason = f"`{symbol.name}` marks a CUDA header; `{symbol.twin}` marks its twin"
            yield Fix(reason, (replace(source.span(use.token), symbol.twin.encode()),), typed=use.typed)


def _is_defined_test(view: View, token: int) -> bool:
    words = view.source.words
    return words[token - 1] in _DEFINED_TESTS or words[token - 2 : token] == [b"defined", b"("]


def _keeps_its_meaning(view: View, token: int, group: list[Branch] | None) -> bool:
    source = view.source
    word, offset = source.words[token], source.starts[token]
    directive = source.directive_at(token)
    if directive and not group and (directive.keyword != b"define" or token == directive.operands.start):
        return True
    if word in view.platforms.fixed or (group and view.platforms.knows_hip(group)):
        return True
    if word == b"__CUDA__" and not (group and b"__clang__" in view.platforms.tested(group)):
        return True  # nvcc does not define it, so it counts only where code asks which compiler it has
    if word == b"__NVCC__" and group and _only_steers_nvcc(view, group):
        return True
    origins = {reference.origin for reference in view.facts.at(Reference, offset)}
    if origins == {Origin.PROJECT} or view.platforms.amd_only(offset) or word in view.setting.supplied_on_amd:
        return True
    return word == b"CUDA_VERSION" and not view.setting.has_driver_header and group is not None


def _only_steers_nvcc(view: View, group: list[Branch]) -> bool:
    """Pragmas that are shown to nvcc alone, or hidden from it, are no concern of another compiler."""
    source = view.source
    for branch in group:
        body = source.within(branch.body)
        lines = source.directives_in(body)
        if sum(len(line.tokens) for line in lines if line.keyword == b"pragma") < len(body):
            return False
        if b"unroll" in source.run(body):
            return False
    return True


PASS = Pass(
    "guards",
    "Keeps the meaning of __CUDA_ARCH__, version tests and toolkit include guards",
    run,
    watches=(b"CUDA_VERSION", b"CUDART_VERSION"),
)
