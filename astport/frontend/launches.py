"""Describes a kernel launch: its configuration, its arguments, and how its kernel was chosen."""

from __future__ import annotations

import re
from typing import Any

from astport.frontend.arguments import (
    describe_argument,
    describe_arguments,
    describe_type,
    is_resolved,
    written_arguments,
)
from astport.frontend.declarations import Owners, is_global, qualified_name, scope_names
from astport.frontend.libclang import Cursor, Kind, cindex, ids, overloads
from astport.text.facts import Argument, Category, Launch, Origin

_TEMPLATE_PARAMETER = re.compile(r"type-parameter-0-(\d+)")
_UNSPELLABLE = re.compile(r"\((anonymous|unnamed|lambda)|__attribute__|\b__(?!half|nv_)\w+")
_ALIASES = ids(Kind.TYPEDEF_DECL, Kind.TYPE_ALIAS_DECL)
_STANDARD_ALIAS = re.compile(r"(std::)?(s?size_t|ptrdiff_t|u?int(\d+|ptr|max)_t)")


def describe_launch(
    launch: Cursor, configuration: Cursor, offset: int, is_statement: bool, caller: Cursor, owners: Owners
) -> Launch:
    candidates = _candidates(launch)
    namesakes = owners.functions.get(candidates[0].spelling, []) if candidates else []
    is_overloaded = len(namesakes) > 1 or len(candidates) > 1
    written = written_arguments(launch)

    if is_resolved(launch):
        kernel = candidates[0] if len(candidates) == 1 else None
        template = kernel and kernel.specialized_template
    else:
        kernel = candidates[0] if candidates and not is_overloaded else None
        template = kernel if kernel and kernel.kind == Kind.FUNCTION_TEMPLATE else None
    parameters = _parameter_types(kernel)
    declared = _parameter_types(template) if template else parameters

    arguments = []
    for position, argument in enumerate(written):
        if position < len(parameters) and (is_resolved(launch) or not _is_dependent(parameters[position])):
            # The last of a template's parameters may be a pack, which stands for any number.
            is_own = position < len(declared) - 1 or len(declared) == len(parameters)
            pattern = declared[position] if is_own else None
            arguments.append(_with_cast(describe_argument(argument, parameters[position]), pattern, owners))
        else:
            arguments.append(describe_argument(argument, None))

    return Launch(
        offset,
        describe_arguments(configuration, resolved=False),
        tuple(arguments),
        is_statement,
        may_need_adl=_may_need_adl(launch, candidates, namesakes, arguments, caller),
        # Exact types keep a plain function the best match, but could make another template viable.
        casts_are_safe=kernel is not None and not (template and is_overloaded),
    )


def _candidates(launch: Cursor) -> list[Cursor]:
    """The kernel or pointer that is called; in a template, those that ordinary lookup found."""
    if is_resolved(launch) and launch.referenced is not None:
        return [launch.referenced]
    callee = next(launch.get_children())
    while callee._kind_id in ids(Kind.PAREN_EXPR, Kind.UNEXPOSED_EXPR):
        callee = next(callee.get_children(), launch)
    for child in callee.get_children() if callee.kind == Kind.DECL_REF_EXPR else ():
        if child.kind == Kind.OVERLOADED_DECL_REF:
            return overloads(child)
    is_named = callee._kind_id in ids(Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR)
    return [callee.referenced] if is_named and callee.referenced is not None else []


def _parameter_types(kernel: Cursor | None) -> list[Any]:
    if kernel is None:
        return []
    function = kernel.type
    if function.get_canonical().kind == cindex.TypeKind.POINTER:
        function = function.get_canonical().get_pointee()
    if function.kind != cindex.TypeKind.FUNCTIONPROTO:  # A plain one keeps its parameters' typedefs.
        function = function.get_canonical()
    return list(function.argument_types()) if function.kind == cindex.TypeKind.FUNCTIONPROTO else []


def _is_dependent(clang_type: Any) -> bool:
    return describe_type(clang_type).category is Category.DEPENDENT


def _with_cast(argument: Argument, declared: Any | None, owners: Owners) -> Argument:
    """`declared` is the parameter's type in the kernel's source, before any substitution."""
    assert argument.parameter is not None
    spelling, index = argument.parameter.canonical, -1
    if declared is None:
        return argument  # a parameter pack
    if found := _TEMPLATE_PARAMETER.fullmatch(describe_type(declared).canonical):
        index = int(found[1])
    elif not _is_dependent(declared):
        spelling = _alias(declared, owners) or spelling
    if _UNSPELLABLE.search(spelling):
        spelling = ""
    return argument._replace(cast=spelling.replace(" *", "*"), template_index=index)


def _alias(declared: Any, owners: Owners) -> str:
    """The typedef that a parameter uses, which may mean another type under other flags."""
    alias = declared.get_declaration()
    if alias is None or alias._kind_id not in _ALIASES or not is_global(alias):
        return ""
    name = qualified_name(alias)
    is_plain = _STANDARD_ALIAS.fullmatch(name) or owners.origin(alias) is not Origin.OTHER
    return name if is_plain or not name.startswith(("std::", "_")) else ""


def _may_need_adl(
    launch: Cursor,
    candidates: list[Cursor],
    namesakes: list[Cursor],
    arguments: list[Argument],
    caller: Cursor,
) -> bool:
    if candidates and candidates[0]._kind_id not in ids(Kind.FUNCTION_DECL, Kind.FUNCTION_TEMPLATE):
        return False
    if not is_resolved(launch):
        return not candidates or len(namesakes) > len(candidates)
    if not candidates:
        return False
    home = scope_names(candidates[0])
    if any(scope_names(other) != home for other in namesakes):
        return any(_has_namespace(argument) for argument in arguments)
    is_in_sight = scope_names(caller)[: len(home)] == home
    return not is_in_sight and any(_has_namespace(argument) for argument in arguments)


def _has_namespace(argument: Argument) -> bool:
    """Whether an argument's type is, or points to, something that is declared in a namespace."""
    kind = argument.type
    return kind.category in (Category.RECORD, Category.ENUM) or "::" in kind.canonical
