"""Keeps integer arithmetic working on handles, such as CUdeviceptr, that are pointers in HIP."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Fix, codes, wrap
from astport.passes.base import Instances, Output, Pass, visits
from astport.passes.file import File
from astport.passes.libraries.generic_addresses import cast_in_template
from astport.passes.libraries.handle_needs import INTEGER, Cast, Need, Needs, pointer_handles
from astport.target.behaviour import BEHAVIOUR, HANDLES
from astport.target.catalog import Kind
from astport.target.gpus import has_textures
from astport.target.target import Target
from astport.tree.nodes import (
    Aside,
    Call,
    Function,
    Launch,
    Node,
    Variable,
)
from astport.tree.types import UNKNOWN, Type


@visits(Function, instances=Instances.BODIES)
def cast_in_function(file: File, function: Function) -> Iterator[Output]:
    if file.context.is_walked_whole:
        yield from _casts(file, function)


@visits(Variable, instances=Instances.BODIES)
def cast_in_initialiser(file: File, variable: Variable) -> Iterator[Output]:
    if file.context.is_walked_whole and variable.children:
        yield from _casts(file, variable)


@visits(Aside, instances=Instances.BODIES)
def cast_in_aside(file: File, aside: Aside) -> Iterator[Output]:
    yield from _casts(file, aside)


def _casts(file: File, root: Node) -> Iterator[Output]:
    needs = Needs(file)

    def below(node: Node, result: Type, *, is_constant: bool) -> Iterator[Output]:
        if isinstance(node, Function):
            result, is_constant = node.type, False
        elif isinstance(node, Variable) and node.type.is_const and (written := file.tree.syntax(node)):
            is_constant = b"constexpr" in written.specifiers
        for need in needs.of(node, result):
            yield from _cast(file, need, node, is_constant=is_constant)
        for child in node.children:
            if child.children:
                yield from below(child, result, is_constant=is_constant)

    return below(root, UNKNOWN, is_constant=False)


def _cast(file: File, need: Need, user: Node, *, is_constant: bool) -> Iterator[Output]:
    hip_name, span = pointer_handles(file)[need.handle], need.operand.span
    reason = f"`{need.handle}` is an integer, but `{hip_name}` is a pointer"
    if is_constant:
        message = f"{reason}, and no constant expression converts between the two"
        advice = "Declare the variable `const`, not `constexpr`."
        yield file.source.finding(codes.SIGNATURE_DIFFERS, span, need.handle, message, advice)
    elif (span == user.span and not _is_implicit(file, user)) or not file.is_whole(span):
        message = f"{reason}, and a macro hides where it needs a cast"
        advice = "Write the arithmetic outside the macro, or make the macro a function."
        yield file.source.finding(codes.SIGNATURE_DIFFERS, span, need.handle, message, advice)
    elif need.cast is not Cast.IN_PLACE:
        const = "const " if (need.operand.type.pointee or UNKNOWN).is_const else ""
        target = {Cast.TO_HANDLE: hip_name, Cast.TO_POINTER: f"{const}{hip_name}*"}.get(need.cast, INTEGER)
        opening = f"({target})(" if file.is_c else f"reinterpret_cast<{target}>("
        # A launch may put a cast of its own around this one.
        is_outer = need.cast is Cast.TO_HANDLE and not isinstance(user, Launch)
        yield Fix(reason, wrap(span, opening.encode(), b")", outer=is_outer))
    elif not file.is_c:  # C compilers do arithmetic on void*
        yield Fix(reason, wrap(span, b"astport::in_place(", b")"), ("runtime/pointer_arithmetic.h",))


def _is_implicit(file: File, user: Node) -> bool:
    """Whether a node has only its operand's text because it is a constructor, and not by a macro."""
    return isinstance(user, Call) and file.source.words_in(user.span)[0] not in file.macros.by_name


def _handle_words(target: Target) -> Iterator[str]:
    """The handles, and the functions and structs that take one."""
    in_software = () if has_textures(target.options.arch) else BEHAVIOUR["textures"]["objects"]
    handles = [each for each in HANDLES if each not in in_software]
    yield from handles
    rows = (each for each in target.catalog.mentioning(*handles) if each.kind in (Kind.FUNCTION, Kind.TYPE))
    yield from (each.name for each in rows)


PASS = Pass(
    "addresses",
    "Adds casts where CUdeviceptr and its kin are used as integers",
    (cast_in_function, cast_in_initialiser, cast_in_aside, cast_in_template),
    walks_all_for=_handle_words,
)
