"""Follows a call's arguments to the types that they initialise, through wrappers and callable values.

A template forgets that an integer is meant as a handle, so the caller has to cast it. The instantiation shows
where each of its parameters goes.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import chain, repeat
from typing import NamedTuple

from astport.frontend.callables import function_in, operand, parameters_of, takes_an_object
from astport.frontend.declarations import FUNCTIONS, Declarations, is_specialisation
from astport.frontend.forwarding import destinations, element_of
from astport.frontend.libclang import (
    Cursor,
    Id,
    Kind,
    below,
    children,
    ids,
    lib,
    parameter_types,
    referenced,
    template_of,
    type_spelling,
)
from astport.frontend.lists import scalars_filled
from astport.target.behaviour import BEHAVIOUR, HANDLES
from astport.tree.nodes import Origin
from astport.tree.types import UNKNOWN, Type, TypeKind, substituted

_INVOKERS = BEHAVIOUR["standard"]["forwarding"]["invokers"]
_USERS = ids(Kind.CALL_EXPR, Kind.INIT_LIST_EXPR)
_NAME = ids(Kind.DECL_REF_EXPR)

Values = Mapping[int, Cursor]  # what the outermost call gives each parameter, by the parameter's address


class _Deduced(NamedTuple):
    """A parameter whose type its argument decides."""

    is_in_pack: bool
    is_alone: bool  # no other parameter has that type, nor has the result


class Wrappers:
    def __init__(self, declarations: Declarations) -> None:
        self.lacks_instantiations = False  # a template that is given an integer was not instantiated
        self._declarations, self._types = declarations, declarations.types
        self._known: dict[Hashable, list[Type]] = {}  # by the instantiation and the functions that it gets

    def ends(self, call: Cursor) -> tuple[Type, ...]:
        """The type in which each argument ends. UNKNOWN where that is not known, or is the parameter's."""
        arguments = arguments_of(call, self._declarations)
        if not any(self._types.of(each).value.kind is TypeKind.INTEGER for each in arguments):
            return ()
        found = self._through(call, arguments, {}) or ()
        return tuple(each if each.is_number else UNKNOWN for each in found)

    def _through(self, call: Cursor, arguments: Sequence[Cursor], values: Values) -> Sequence[Type] | None:
        """None for a call of an ordinary function."""
        callee = referenced(call)
        if callee._kind_id not in FUNCTIONS:
            return self._parameters(children(call)[0], values) if children(call) else ()
        declaration = self._declarations.describe(callee)
        if declaration.name in _INVOKERS:
            return self._invoked(arguments, values)
        if declaration.origin is Origin.PROJECT:
            return self._in_body(callee, arguments, values) if is_specialisation(callee) else None
        if declaration.name.endswith("::operator()"):
            return self._parameters(children(call)[0], values) or None
        return None

    def _invoked(self, arguments: Sequence[Cursor], values: Values) -> list[Type]:
        """The function comes first, or after a policy."""
        for ahead, each in enumerate(arguments[:2], 1):
            if parameters := self._parameters(each, values):
                has_object = takes_an_object(self._given(each, values), self._declarations)
                return [*[UNKNOWN] * (ahead + has_object), *parameters]
        return []

    def _parameters(self, function: Cursor, values: Values) -> list[Type]:
        return parameters_of(self._given(function, values), self._declarations)

    def _given(self, value: Cursor, values: Values) -> Cursor:
        named = function_in(value, self._declarations)
        return values.get(referenced(named).address, value) if named._kind_id in _NAME else value

    def _in_body(self, callee: Cursor, arguments: Sequence[Cursor], outer: Values) -> list[Type]:
        given = [self._given(each, outer) for each in arguments]
        key = callee.address, *(tuple(parameters_of(each, self._declarations)) for each in given)
        if key not in self._known:
            self._known[key] = []  # which a recursive call gets
            self._known[key] = self._read_body(callee, given)
        return self._known[key]

    def _read_body(self, callee: Cursor, given: Sequence[Cursor]) -> list[Type]:
        definition = callee.get_definition()
        parameters = list((definition or callee).get_arguments())
        if not (deduced := self._deduced_integers(definition or callee, parameters)):
            return []
        if definition is None or not any(each._kind_id == Id.COMPOUND_STMT for each in children(definition)):
            self.lacks_instantiations = True
            return []
        values = dict(zip((each.address for each in parameters), given, strict=False))
        ends = defaultdict(list)
        for value, end in self._uses(definition, values):
            if (name := operand(value, self._declarations))._kind_id in _NAME:
                ends[referenced(name).address].append(end)
        uses = Counter(referenced(each).address for each in below(definition, _NAME))
        # Outside a pack, the template can cast for itself where the caller cannot.
        is_free = {at: kind.is_alone and len(ends[at]) == uses[at] for at, kind in deduced.items()}
        found = {at: _agreed(ends[at], may_be_number=is_free[at] or deduced[at].is_in_pack) for at in deduced}
        return [found.get(at, UNKNOWN) for at in values]

    def _deduced_integers(self, function: Cursor, parameters: Sequence[Cursor]) -> dict[int, _Deduced]:
        """The integer parameters whose types are deduced, by address."""
        written = {
            lib.clang_getCursorLocation(each).int_data: each
            for template in (template_of(function), template_of(function).get_definition())
            for each in (children(template) if template else ())
            if each._kind_id == Id.PARM_DECL
        }
        mentions = Counter(part.name for part in self._types.of(template_of(function)).parts())
        found = {}
        for each in parameters:
            pattern = written.get(lib.clang_getCursorLocation(each).int_data)
            if pattern and self._types.of(each).value.kind is TypeKind.INTEGER:
                is_in_pack, kind = type_spelling(pattern.type).endswith("..."), self._types.of(pattern).value
                if is_in_pack or kind.kind is TypeKind.PARAMETER:
                    found[each.address] = _Deduced(is_in_pack, is_alone=mentions[kind.name] == 1)
        return found

    def _uses(self, definition: Cursor, values: Values) -> Iterator[tuple[Cursor, Type]]:
        """Each value that a function gives to a call or puts in a list, with the type in which it ends."""
        for user in below(definition, _USERS):
            if user._kind_id == Id.INIT_LIST_EXPR:
                yield from scalars_filled(user, self._types)
            elif operand(user, self._declarations) == user:
                arguments = arguments_of(user, self._declarations)
                yield from zip(arguments, self._ends_of(user, arguments, values), strict=False)

    def _ends_of(self, call: Cursor, arguments: Sequence[Cursor], values: Values) -> list[Type]:
        callee, declarations = referenced(call), self._declarations
        found = self._through(call, arguments, values)
        if callee._kind_id not in FUNCTIONS:
            return list(found or ())
        found = found or destinations(call, callee, len(arguments), declarations)
        declared = [self._types.describe(each).value for each in parameter_types(callee.type)]
        if is_specialisation(callee):
            held = element_of(call, declarations)
            declared = [held if each.name == held.name else substituted(each) for each in declared]
        if len(arguments) > len(declared) and not callee.type.is_function_variadic():
            declared.insert(0, UNKNOWN)  # the object of an operator that is a member
        ends = chain(found, repeat(UNKNOWN))
        return [each if end == UNKNOWN else end for each, end in zip(declared, ends, strict=False)]


def arguments_of(call: Cursor, declarations: Declarations) -> list[Cursor]:
    """Without the object of an `operator()`."""
    callee, arguments = referenced(call), list(call.get_arguments())
    is_operator = callee._kind_id in FUNCTIONS and declarations.describe(callee).name.endswith("::operator()")
    has_object = is_operator and len(arguments) > len(parameter_types(callee.type))
    return arguments[1:] if has_object else arguments


def _agreed(ends: Sequence[Type], *, may_be_number: bool) -> Type:
    """A handle if any use needs one. The template casts it for other uses, unless it is in a pack."""
    if handle := next((each.value for each in ends if each.value.named(HANDLES)), None):
        return handle
    is_plain = (each.value.is_number and not _may_be_handle(each.value) for each in ends)
    return ends[0].value if ends and may_be_number and all(is_plain) else UNKNOWN


def _may_be_handle(kind: Type) -> bool:
    return kind.is_substituted and kind.name in HANDLES.values()
