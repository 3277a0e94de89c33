"""Keeps integer arithmetic working on handles, such as CUdeviceptr, that are pointers in HIP."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from astport.model import Fix, codes, wrap
from astport.passes.base import Instances, Output, Pass, visits
from astport.passes.file import File
from astport.passes.libraries.generic_addresses import cast_in_template
from astport.target.behaviour import HANDLES
from astport.target.catalog import Kind
from astport.target.target import Target
from astport.tree.nodes import (
    ASSIGNMENTS,
    COMPARISONS,
    Aside,
    Block,
    Call,
    Conversion,
    Function,
    InitList,
    Literal,
    Node,
    OperatorCall,
    Return,
    Variable,
    walk,
)
from astport.tree.types import UNKNOWN, Type, TypeKind, aliased, builtin

_INTEGER = "unsigned long long"
_NUMBER = "number"  # in place of a handle's name, for a type that surely is one
_TESTS = ("&&", "||", ",", "!", "[]", "()", "->", "sizeof")


class Cast(Enum):
    TO_INTEGER = auto()
    TO_HANDLE = auto()
    TO_POINTER = auto()  # to a handle
    IN_PLACE = auto()  # it is updated


class Need(NamedTuple):
    operand: Node
    cast: Cast
    handle: str


@visits(Function, instances=Instances.BODIES)
def cast_in_function(file: File, function: Function) -> Iterator[Output]:
    if file.context.is_walked_whole:
        yield from _casts(file, function, UNKNOWN)


@visits(Variable, instances=Instances.BODIES)
def cast_in_initialiser(file: File, variable: Variable) -> Iterator[Output]:
    if file.context.is_walked_whole and variable.children:
        yield from _casts(file, variable, UNKNOWN)


@visits(Aside, instances=Instances.BODIES)
def cast_in_aside(file: File, aside: Aside) -> Iterator[Output]:
    yield from _casts(file, aside, UNKNOWN)


def _casts(file: File, node: Node, result: Type) -> Iterator[Output]:
    result = node.type if isinstance(node, Function) else result
    for need in _needs(file, node, result):
        yield from _cast(file, need, node)
    for child in node.children:
        yield from _casts(file, child, result)


def _cast(file: File, need: Need, user: Node) -> Iterator[Output]:
    handle, span = file.catalog.get(need.handle), need.operand.span
    if handle is None or not handle.hip_declaration:
        return  # the user's mappings gave it another equivalent
    reason = f"`{handle.name}` is an integer, but `{handle.hip_name}` is a pointer"
    if span == user.span or not file.is_whole(span):
        message = f"{reason}, and a macro hides where it needs a cast"
        advice = "Write the arithmetic outside the macro, or make the macro a function."
        yield file.source.finding(codes.SIGNATURE_DIFFERS, span, handle.name, message, advice)
    elif need.cast is not Cast.IN_PLACE:
        target = {Cast.TO_HANDLE: handle.hip_name, Cast.TO_POINTER: f"{handle.hip_name}*"}.get(
            need.cast, _INTEGER
        )
        opening = f"({target})(" if file.is_c else f"reinterpret_cast<{target}>("
        yield Fix(reason, wrap(span, opening.encode(), b")", outer=need.cast is Cast.TO_HANDLE))
    elif not file.is_c:  # C compilers do arithmetic on void*
        yield Fix(reason, wrap(span, b"astport::in_place(", b")"), ("runtime/pointer_arithmetic.h",))


def _needs(file: File, node: Node, result: Type) -> Iterator[Need]:
    """The operands of one node that need a cast."""
    match node:
        case OperatorCall(declaration=None):
            yield from _of_operator(node)
        case Conversion(is_explicit=True, children=[operand]):
            yield from _of_cast(node, operand)
        case Return(children=[value]):
            # A deduced result has the type of what is returned, and callers take it for that.
            yield from _stored(value, _slot(value.type if result == UNKNOWN else result))
        case Variable(children=[value]):
            yield from _stored(value, _slot(node.type))
        case InitList():
            members = node.members or [node.type.pointee or node.type] * len(node.children)
            for value, member in zip(node.children, members, strict=False):
                yield from _stored(value, _slot(member))
        case Call() | OperatorCall():
            yield from _of_call(file, node)


def _of_operator(node: OperatorCall) -> Iterator[Need]:
    symbol, operands = node.name, node.children
    if symbol == "=":
        yield from _stored(operands[-1], _handle_of(operands[0]) or _slot(operands[0].type))
    elif symbol in ASSIGNMENTS or symbol in ("++", "--"):
        if handle := _handle_of(operands[0]):
            yield Need(operands[0], Cast.IN_PLACE, handle)
        yield from _as_integers(*operands[1:])
    elif symbol == "?":
        yield from () if _handle_of(node) else _as_integers(*operands[1:])
    elif symbol in COMPARISONS:
        tests_for_null = symbol in ("==", "!=") and any(map(_is_zero, operands))
        if (
            not tests_for_null
            and all(each.type.value.is_number for each in operands)
            and not all(map(_handle_of, operands))
        ):
            yield from _as_integers(*operands)
    elif symbol not in _TESTS and (len(operands) > 1 or symbol not in ("*", "&")):
        yield from _as_integers(*operands)


def _of_cast(cast: Conversion, operand: Node) -> Iterator[Need]:
    slot, is_static = _slot(cast.type), cast.name == "static_cast"
    if slot == _NUMBER and (is_static or cast.type.size != 8 or cast.type.kind is not TypeKind.INTEGER):
        yield from _as_integers(operand)
    elif slot in HANDLES and is_static:
        yield from _stored(operand, slot)
    elif slot in HANDLES and cast.name == "reinterpret_cast":
        target = operand.type.pointee or operand.type
        if target.is_const or target.is_volatile:  # the cast may not drop that
            yield Need(operand, Cast.TO_INTEGER, slot)


def _of_call(file: File, call: Call | OperatorCall) -> Iterator[Need]:
    parameters = call.declaration.type.arguments if call.declaration else ()
    if isinstance(call, Call) and not call.is_typed and (symbol := file.symbol(call)) and symbol.signatures:
        listed = symbol.signatures[0].parameters
        parameters = tuple(aliased(each, builtin("long")) if each in HANDLES else UNKNOWN for each in listed)
    # A member operator's first operand is its object.
    arguments = (
        call.arguments
        if isinstance(call, Call)
        else call.children[max(len(call.children) - len(parameters), 0) :]
    )
    for argument, parameter in zip(arguments, parameters, strict=False):
        if _computes_with_integers(call) and parameter.kind is TypeKind.INTEGER:
            yield from _as_integers(argument)
        elif parameter.kind is TypeKind.REFERENCE and not parameter.value.is_const and _handle_of(argument):
            continue  # a forwarding reference, which keeps no sign of being a template's
        elif parameter.pointee and (handle := _slot(parameter.pointee)) in HANDLES:
            if argument.type.pointee and _slot(argument.type.pointee) == _NUMBER:
                yield Need(argument, Cast.TO_POINTER, handle)
        else:
            yield from _stored(argument, _slot(parameter) or _deduced(call, parameter))


def _computes_with_integers(call: Node) -> bool:
    """A template such as `T align(T)` cannot be given a pointer. The standard's return references."""
    function = call.declaration if isinstance(call, Call) else None
    result = function.type.inner if function and function.is_global else None
    return bool(result and result.is_substituted and result.name == _INTEGER)


def _stored(value: Node, slot: str) -> Iterator[Need]:
    """What a value needs in order to go into a variable, a parameter or a result."""
    is_integer = value.type.value.kind is TypeKind.INTEGER and not isinstance(value, InitList)
    if slot == _NUMBER:
        yield from _as_integers(value)
    elif slot and (is_integer or _is_arithmetic(value)) and not _is_zero(value) and not _handle_of(value):
        yield Need(value, Cast.TO_HANDLE, slot)


def _is_arithmetic(value: Node) -> bool:
    """With no AST, the sum of a handle and a value of unknown type is still known to be an integer."""
    return (
        isinstance(value, OperatorCall)
        and value.name in ("+", "-")
        and any(_handle_of(each) or _is_arithmetic(each) for each in value.children)
    )


def _as_integers(*operands: Node) -> Iterator[Need]:
    return (Need(each, Cast.TO_INTEGER, handle) for each in operands if (handle := _handle_of(each)))


def _handle_of(value: Node) -> str:
    """The handle's type, if this expression is a pointer in the port."""
    if value.type.value.kind is not TypeKind.INTEGER:
        return ""
    match value:
        case Block(children=[Block(children=[*_, last])]):  # a statement expression
            return _handle_of(last)
    if isinstance(value, OperatorCall) and value.declaration is None:
        if value.name == "?":
            handles = [_handle_of(each) for each in value.children[1:] if not _is_zero(each)]
            return handles[0] if handles and all(handles) else ""
        if value.name in ASSIGNMENTS or value.name in ("++", "--"):
            return _handle_of(value.children[0])
        if value.name != "[]" and (value.name != "*" or len(value.children) > 1):
            return ""
    slot = _slot(value.type)
    return "" if slot == _NUMBER else slot or _deduced(value, value.type)


def _slot(kind: Type) -> str:
    """A handle's name, or `_NUMBER`. Empty for other types, and for what a template was given."""
    kind = kind.value
    return kind.named(HANDLES) or (_NUMBER if kind.is_number and not kind.is_substituted else "")


def _deduced(expression: Node, kind: Type) -> str:
    """A template forgets its arguments' typedefs, so look for `vector<CUdeviceptr>` in the expression."""
    if kind.value.name != _INTEGER or _computes_with_integers(expression):
        return ""
    records = (
        part for each in walk(expression) for part in each.type.parts() if part.kind is TypeKind.RECORD
    )
    held = (argument.named(HANDLES) for each in records for argument in each.arguments)
    # A function template that is given a handle deduces it.
    given = map(_handle_of, expression.arguments if isinstance(expression, Call) else ())
    return next(filter(None, held), "") or next(filter(None, given), "")


def _is_zero(value: Node) -> bool:
    return isinstance(value, Literal) and value.value == 0


def _handle_words(target: Target) -> Iterator[str]:
    """The handles, and the driver's functions and structs that take one."""
    yield from HANDLES
    rows = (each for each in target.catalog.mentioning(*HANDLES) if each.kind in (Kind.FUNCTION, Kind.TYPE))
    yield from (each.name for each in rows)


PASS = Pass(
    "addresses",
    "Adds casts where CUdeviceptr and its kin are used as integers",
    (cast_in_function, cast_in_initialiser, cast_in_aside, cast_in_template),
    walks_all_for=_handle_words,
)
