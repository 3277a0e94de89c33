"""A template's arithmetic on a parameter that some use binds to a handle."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from astport.model import Fix, wrap
from astport.passes.base import Instances, visits
from astport.passes.file import File
from astport.passes.libraries.handle_needs import pointer_handles
from astport.target.behaviour import BEHAVIOUR, HANDLES
from astport.tree.nodes import (
    ASSIGNMENTS,
    COMPARISONS,
    Call,
    Conversion,
    Declaration,
    Entity,
    Function,
    HandleParameter,
    NameUse,
    Node,
    OperatorCall,
    Return,
    Role,
    Variable,
    constant,
    walk,
)
from astport.tree.types import UNKNOWN, Type, TypeKind

_ARITHMETIC = frozenset(("+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "~"))
_UPDATES = ASSIGNMENTS - {"="} | {"++", "--"}
_PAIR_MEMBERS = BEHAVIOUR["standard"]["pair-members"]
_AS_INTEGER, _UPDATED = "as_integer", "updated"


@visits(Function, instances=Instances.BODIES)
def cast_in_template(file: File, function: Function) -> Iterator[Fix]:
    bound = (
        each
        for group in file.tree.groups(HandleParameter)
        for each in group
        if each.handle in pointer_handles(file)
    )
    given = {
        each.position: each.handle for each in bound if f"{function.name}::".startswith(f"{each.name}::")
    }
    if not given or not function.is_typed:
        return
    has_container = _has_container(function, given)
    pairs = [
        pair
        for node in walk(function)
        for pair in _helpers(file, node, function.type, given, has_container=has_container)
    ]
    if any(helper in (_AS_INTEGER, _UPDATED) for _, helper in pairs):
        reason = f"this template is given a `{min(given.values())}`, which is a pointer in HIP"
        for operand, helper in pairs:
            if file.is_whole(operand.span) and not file.text(operand.span).startswith(b"astport::"):
                edits = wrap(operand.span, f"astport::{helper}(".encode(), b")", outer=helper.endswith(">"))
                yield Fix(reason, edits, ("language/generic_addresses.h",))


def _has_container(function: Function, given: Collection[int]) -> bool:
    """Whether it uses a class of the parameter, such as a `std::vector<P>`."""
    held = (argument for node in walk(function) for each in node.type.parts() for argument in each.arguments)
    return any(_is_given(each, given) for each in held)


def _may_be_element(value: Node) -> bool:
    """Whether a value that has no type yet may come out of a container."""
    if value.type.value.kind is not TypeKind.UNKNOWN:
        return False
    match value:
        case Call() | OperatorCall(name="[]") | OperatorCall(name="*", children=[_]):
            return True
        case NameUse(role=Role.MEMBER):
            return value.word in _PAIR_MEMBERS  # another may be a bit-field, which no helper can take
        case NameUse(declaration=Declaration(entity=Entity.VARIABLE)):
            return True
    return False


def _is_computed(value: Node) -> bool:
    """Whether a value is an integer in the port, whatever the template is given. A 0 suits a pointer too."""
    if isinstance(value, OperatorCall) and value.name in _ARITHMETIC and len(value.children) > 1:
        return True
    return value.type.value.is_number and not value.type.value.named(HANDLES) and constant(value) != 0


def _is_given(kind: Type, given: Collection[int]) -> bool:
    return kind.value.kind is TypeKind.PARAMETER and kind.value.size in given


def _helpers(
    file: File, node: Node, result: Type, given: Collection[int], *, has_container: bool
) -> Iterator[tuple[Node, str]]:
    """The operands of one node that need a helper, each with the helper's name."""

    def is_handle(kind: Type) -> bool:
        return _is_given(kind, given)

    def may_be_handle(value: Node) -> bool:
        return is_handle(value.type) or (has_container and _may_be_element(value))

    def as_integers(*operands: Node) -> Iterator[tuple[Node, str]]:
        return ((each, _AS_INTEGER) for each in operands if may_be_handle(each))

    def compared(operands: Sequence[Node]) -> Iterator[tuple[Node, str]]:
        parameters = [is_handle(each.type) for each in operands]
        are_numbers = all(
            may_be_handle(each) or each.type.is_number or _is_computed(each) for each in operands
        )
        if not all(parameters) and (any(parameters) or are_numbers) and any(map(may_be_handle, operands)):
            yield from as_integers(*operands)
            yield from ((each, _AS_INTEGER) for each in operands if each.type.named(pointer_handles(file)))

    def stored(value: Node, slot: Type) -> Iterator[tuple[Node, str]]:
        handles = pointer_handles(file)
        spelling = slot.value.spelling if is_handle(slot) else handles.get(slot.value.named(handles), "")
        if slot.value.is_number and not spelling:
            yield from as_integers(value)
        elif (
            spelling
            and not is_handle(value.type)
            and (value.type.is_dependent or (is_handle(slot) and value.type.is_number))
        ):
            yield value, f"as_address<{spelling}>"

    match node:
        case OperatorCall(name="=", children=[target, value]):
            if may_be_handle(target) and not is_handle(target.type) and _is_computed(value):
                yield target, _UPDATED
            yield from stored(value, target.type)
        case OperatorCall(name=symbol, children=[target, *others]) if symbol in _UPDATES:
            yield from [(target, _UPDATED)] if may_be_handle(target) else []
            yield from as_integers(*others)
        case OperatorCall(name=symbol, children=operands) if symbol in _ARITHMETIC:
            yield from as_integers(*operands) if len(operands) > 1 or symbol in "-~" else ()
        case OperatorCall(name=symbol, children=operands) if symbol in COMPARISONS:
            yield from compared(operands)
        case Variable(children=[value]) | Conversion(is_explicit=True, children=[value]):
            yield from stored(value, node.type)
        case Return(children=[value]):
            yield from stored(value, result)
        case Call(declaration=Declaration(type=signature)):
            # The members of a `std::vector<CUdeviceptr>` have lost the typedef.
            parts = (part for each in walk(node.children[0]) for part in each.type.value.arguments)
            held = next((each for each in parts if each.named(pointer_handles(file))), UNKNOWN)
            for value, slot in zip(node.arguments, signature.arguments, strict=False):
                is_held = slot.value.is_substituted and slot.value.name == held.name
                yield from stored(value, held if is_held else slot) if not slot.is_dependent else ()
