"""Works out what launches, runtime calls and device functions ask of the GPU."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from astport.frontend.declarations import FUNCTIONS
from astport.frontend.libclang import (
    WRITTEN,
    Cursor,
    Id,
    Kind,
    below,
    children,
    cindex,
    evaluate,
    ids,
    lib,
    referenced,
    spelling,
    variable_initialiser,
)
from astport.frontend.places import Anchor, Places
from astport.frontend.values import STATEMENTS, Values, is_statement, offset_of, operand_of
from astport.model import Span
from astport.target.behaviour import BEHAVIOUR
from astport.tree.demands import LAUNCH, Demand
from astport.tree.nodes import GLOBAL, Context

DEMANDING_CALLS = BEHAVIOUR["limits"]["calls"]
# Less than this adds up to no limit: CUDA allows 48 KiB of static shared memory, and blocks of 1024.
_MUCH_MEMORY, _MANY_BLOCKS = 16 << 10, 1 << 22
_NAMES_AND_STATEMENTS = ids(Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR, Kind.CALL_EXPR) | STATEMENTS
_MAY_BE_LARGE = ids(cindex.TypeKind.CONSTANTARRAY, cindex.TypeKind.RECORD)


class Storage(NamedTuple):
    variable: Cursor
    size: int


class Footprint(NamedTuple):
    stack: list[Storage]  # the variables that live at once, at the most
    shared: dict[int, Storage]


_NOTHING = Footprint([], {})


class Demands:
    def __init__(self, places: Places) -> None:
        self._places = places
        self._values: Values | None = None
        self._roots: list[tuple[Cursor, Context]] = []
        self._has_large_variables = False
        self._footprints: dict[int, Footprint] = {}

    def note_function(self, function: Cursor, body: Cursor, context: Context, size: int) -> None:
        """Keeps a device function for `of_functions`, if it is a kernel or has large variables.

        `size` is the sum over all its variables, whether or not they live at once.
        """
        own = _footprint(body, None) if size >= _MUCH_MEMORY else _NOTHING
        is_large = max(_total(own.stack), _total(list(own.shared.values()))) >= _MUCH_MEMORY
        self._has_large_variables |= is_large
        if is_large or GLOBAL in context.spaces:
            self._roots.append((function, context))

    def of_functions(self) -> Iterator[tuple[Anchor, Demand]]:
        """Following calls is slow, so it is done only in a unit that has large variables."""
        for function, context in self._roots if self._has_large_variables else ():
            stack, shared = self._with_callees(function)
            for variables, is_stack in ((stack, True), (list(shared.values()), False)):
                if (size := _total(variables)) >= _MUCH_MEMORY:
                    largest, most = max(variables, key=lambda each: each.size)
                    anchor = self._places.anchor(largest, WRITTEN)
                    yield (
                        anchor,
                        Demand(
                            Span(anchor[1], anchor[1]),
                            anchor[1],
                            context,
                            name=spelling(largest),
                            shared=0 if is_stack else size,
                            stack=size if is_stack else 0,
                            largest=most,
                            function=spelling(function),
                        ),
                    )

    def of_call(
        self, name: str, call: Cursor, arguments: Sequence[Cursor], caller: Cursor, context: Context
    ) -> Iterator[tuple[Anchor, Demand]]:
        """`name` is one of `DEMANDING_CALLS`. A launch's arguments are its configuration."""
        form = DEMANDING_CALLS[name]
        selector = arguments[form["selector"] :][:1] if "selector" in form else ()
        if "selector" in form and list(map(evaluate, selector)) != [form["selected"]]:
            return
        if self._values is None or self._values.function != caller:
            self._values = Values(caller)
        values, at = self._values, offset_of(call)
        values.forget()

        def given(role: str) -> int | None:
            position, *fields = form.get(role, "").split(".")
            is_given = position and int(position) < len(arguments)
            return values.number(arguments[int(position)], tuple(fields), at) if is_given else 0

        blocks, dynamic, stack = given("grid") or 0, given("shared"), given("stack") or 0
        grid = blocks * (given("block") or 1) if blocks >= _MANY_BLOCKS else 0
        shared = dynamic or 0
        if shared > _MUCH_MEMORY:
            named = arguments[form["kernel"] :][:1] if "kernel" in form else []
            kernels = filter(None, map(_function_named, children(call)[:1] if name == LAUNCH else named))
            shared += sum(_total(list(self._with_callees(each).shared.values())) for each in kernels)
        if grid or stack or shared > _MUCH_MEMORY or selector:
            place = children(call)[1] if name == LAUNCH else call
            use, anchor = self._places.anchor(place, WRITTEN), self._places.anchor(place)
            anchor = anchor if anchor[0] else use
            start = use[1] if use[0] is anchor[0] else anchor[1]
            yield (
                anchor,
                Demand(
                    Span(start, start),
                    anchor[1],
                    context,
                    name=name,
                    shared=shared,
                    grid=grid,
                    stack=stack,
                    is_certain=values.are_certain(call),
                    is_open=dynamic is None and bool(selector),
                ),
            )

    def _with_callees(self, function: Cursor) -> Footprint:
        """A recursive call counts once."""
        definition = function.get_definition()
        if definition is None or not self._places.anchor(definition, WRITTEN)[0]:
            return _NOTHING
        if (key := definition.address) not in self._footprints:
            self._footprints[key] = _NOTHING
            self._footprints[key] = _footprint(definition, self)
        return self._footprints[key]

    def of_name(self, name: Cursor) -> Footprint:
        """What a function that is named takes, or a `__shared__` variable at namespace scope."""
        target = referenced(name)
        if target._kind_id in FUNCTIONS:
            return self._with_callees(target)
        declared = _declared(target) if lib.clang_Cursor_hasAttrs(target) else None
        return Footprint([], declared.shared) if declared else _NOTHING


def _footprint(cursor: Cursor, callees: Demands | None) -> Footprint:
    """A scope's variables live together, and its inner scopes and calls take turns with the rest."""
    own, inner, shared = list[Storage](), list[Storage](), dict[int, Storage]()
    for child in below(cursor, _NAMES_AND_STATEMENTS, STATEMENTS) if callees else children(cursor):
        if child._kind_id == Id.DECL_STMT:
            for declared in filter(None, map(_declared, children(child))):
                own += declared.stack
                shared |= declared.shared
        if is_statement(child):
            part = _footprint(child, callees) if callees or child._kind_id != Id.DECL_STMT else _NOTHING
        else:
            part = callees.of_name(child) if callees else _NOTHING
        if part is not _NOTHING:
            inner = max(inner, part.stack, key=_total)
            shared |= part.shared
    return Footprint(own + inner, shared) if own or inner or shared else _NOTHING


def _declared(variable: Cursor) -> Footprint | None:
    if variable._kind_id != Id.VAR_DECL:
        return None
    kind = lib.clang_getCanonicalType(lib.clang_getCursorType(variable))
    has_attributes = lib.clang_Cursor_hasAttrs(variable)
    if not has_attributes and kind._kind_id not in _MAY_BE_LARGE:
        return None
    storage = Storage(variable, max(kind.get_size(), 0))
    if has_attributes and any(each._kind_id == Id.CUDASHARED_ATTR for each in children(variable)):
        return Footprint([], {variable.address: storage})
    # The compiler puts a table of constants in the GPU's memory.
    is_static = variable.storage_class != cindex.StorageClass.NONE or kind.is_const_qualified()
    return Footprint([] if is_static else [storage], {})


def size_of(cursor: Cursor) -> int:
    """The bytes of stack and shared memory that a variable takes, or those that a statement declares."""
    if cursor._kind_id == Id.DECL_STMT:
        return sum(map(size_of, children(cursor)))
    found = _footprint(cursor, None) if is_statement(cursor) else _declared(cursor)
    return _total([*found.stack, *found.shared.values()]) if found else 0


def _total(variables: Sequence[Storage]) -> int:
    return sum(each.size for each in variables)


def _function_named(value: Cursor) -> Cursor | None:
    """The function that an expression names, perhaps through a pointer's first value."""
    while inner := operand_of(value):
        value = inner
    target = referenced(value) if value._kind_id == Id.DECL_REF_EXPR else value
    if target._kind_id == Id.VAR_DECL and (initial := variable_initialiser(target)).statement:
        return _function_named(initial) if offset_of(initial) < offset_of(value) else None
    return target if target._kind_id in FUNCTIONS else None
