"""Describes the kernel of a launch: its parameters, and how it was chosen."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import TypedDict

from astport.frontend.declarations import FREE_FUNCTIONS, Declarations
from astport.frontend.libclang import Cursor, Kind, children, cindex, ids, overloads
from astport.tree.nodes import Conversion, Node
from astport.tree.types import STANDARD_TYPES, UNKNOWN, Type, TypeKind

# Types with no name, and the implementation's own.
_UNSPELLABLE = re.compile(r"\((anonymous|unnamed|lambda)|__attribute__|\b__(?!half|nv_)\w+")


class Kernel(TypedDict):
    parameters: tuple[Type, ...]
    casts: tuple[str | int, ...]
    may_need_adl: bool


def as_written(values: Sequence[Node]) -> tuple[Node, ...]:
    """The values without the conversions that the launch applies by itself."""
    return tuple(
        each.children[0] if isinstance(each, Conversion) and not each.is_explicit else each for each in values
    )


def describe_kernel(
    launch: Cursor, arguments: Sequence[Node], caller: Cursor, declarations: Declarations
) -> Kernel:
    is_resolved = launch.type.kind != cindex.TypeKind.DEPENDENT
    candidates = [launch.referenced] if is_resolved and launch.referenced is not None else _in_sight(launch)
    namesakes = declarations.free_functions.get(candidates[0].spelling, []) if candidates else []
    is_overloaded = len(namesakes) > 1 or len(candidates) > 1
    kernel = candidates[0] if len(candidates) == 1 and (is_resolved or not is_overloaded) else None
    template = kernel and (kernel if kernel.kind == Kind.FUNCTION_TEMPLATE else kernel.specialized_template)
    # Exact types keep a plain function the best match, but could make another template viable.
    parameters = _parameters(None if template and is_overloaded else kernel, declarations)
    declared = _parameters(template, declarations) if template else parameters
    # The last of a template's parameters may be a pack, which stands for any number.
    declared = declared if len(declared) == len(parameters) else declared[:-1]
    casts = (
        _cast(*pair, declarations.types.global_aliases) for pair in zip(parameters, declared, strict=False)
    )

    if candidates and candidates[0]._kind_id not in FREE_FUNCTIONS:
        may_need_adl = False
    elif not is_resolved or not candidates:
        may_need_adl = not is_resolved and (not candidates or len(namesakes) > len(candidates))
    else:
        home, *others = (declarations.scope_of(each)[0] for each in (candidates[0], *namesakes))
        is_in_sight = not home or f"{declarations.scope_of(caller)[0]}::".startswith(f"{home}::")
        parts = (part for each in arguments for part in each.type.parts())
        has_namespace = any(part.kind in (TypeKind.RECORD, TypeKind.ENUM) for part in parts)
        may_need_adl = has_namespace and (not is_in_sight or any(other != home for other in others))
    return Kernel(parameters=parameters, casts=tuple(casts), may_need_adl=may_need_adl)


def _in_sight(launch: Cursor) -> list[Cursor]:
    """The pointer that is called; in a template, the kernels that ordinary lookup found."""
    callee = children(launch)[0]
    while callee._kind_id in ids(Kind.PAREN_EXPR, Kind.UNEXPOSED_EXPR) and children(callee):
        callee = children(callee)[0]
    for child in children(callee) if callee.kind == Kind.DECL_REF_EXPR else ():
        if child.kind == Kind.OVERLOADED_DECL_REF:
            return overloads(child)
    is_named = callee._kind_id in ids(Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR)
    return [callee.referenced] if is_named and callee.referenced is not None else []


def _parameters(kernel: Cursor | None, declarations: Declarations) -> tuple[Type, ...]:
    function = declarations.types.of(kernel) if kernel else UNKNOWN
    function = function.pointee or function
    return function.arguments if function.kind is TypeKind.FUNCTION else ()


def _cast(parameter: Type, declared: Type, global_aliases: Collection[str]) -> str | int:
    """A typedef may mean another type under other flags, so it is kept. Empty if nothing spells the type."""
    if declared.kind is TypeKind.PARAMETER:
        return declared.size
    alias = declared.aliases[0] if declared.aliases and not declared.is_dependent else ""
    is_public = alias.removeprefix("std::") in STANDARD_TYPES or not alias.startswith(("std::", "_"))
    spelling = alias if is_public and alias in global_aliases else parameter.name
    return "" if _UNSPELLABLE.search(spelling) else spelling.replace(" *", "*")
