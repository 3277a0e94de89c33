"""Follows handles such as CUdeviceptr into templates and out of them, where clang forgets the typedef."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from astport.frontend.declarations import TEMPLATES, Declarations, callees_of, is_specialisation
from astport.frontend.libclang import Cursor, Id, below, children, cindex, template_of
from astport.frontend.types import INDIRECTIONS
from astport.target.behaviour import HANDLES
from astport.tree.handles import computes_with_integers
from astport.tree.nodes import Call, InitList, NameUse, Node, OperatorCall, Origin, walk
from astport.tree.types import UNKNOWN, Type, TypeKind

_CALLS = frozenset({Id.CALL_EXPR})
Given = tuple[Cursor, int, str]  # a template, the position of its parameter, and the handle


def given_to_function(
    callee: Cursor, arguments: Sequence[Type], declarations: Declarations
) -> Iterator[Given]:
    if not any(part.named(HANDLES) for each in arguments for part in each.parts()):
        return
    if is_specialisation(callee) and not computes_with_integers(declarations.describe(callee), arguments):
        yield from _given(template_of(callee), arguments, lambda each: each.named(HANDLES), declarations)


def passed_on(given: Iterable[Given], declarations: Declarations) -> Iterator[Given]:
    """These, and the project's templates to which they pass that parameter."""
    pending, seen = list(given), set()
    while pending:
        template, position, handle = one = pending.pop()
        if (template.address, position) in seen or declarations.origin(template) is not Origin.PROJECT:
            continue
        seen.add((template.address, position))
        yield one
        handle_of = partial(_bound, position, handle)
        for call in below(template.get_definition() or template, _CALLS):
            kinds = [declarations.types.of(each) for each in children(call)[1:]]
            is_passed = any(handle_of(part) for each in kinds for part in each.parts())
            for callee in callees_of(call)[0] if is_passed else ():
                pending += _given(callee, kinds, handle_of, declarations)


def _bound(position: int, handle: str, kind: Type) -> str:
    return handle if kind.kind is TypeKind.PARAMETER and kind.size == position else ""


def _given(
    template: Cursor, arguments: Sequence[Type], handle_of: Callable[[Type], str], declarations: Declarations
) -> Iterator[Given]:
    parameters = (each for each in children(template) if each._kind_id == Id.PARM_DECL)
    for parameter, argument in zip(parameters, arguments, strict=False):
        for position, kind in _deduced(declarations.types.of(parameter).value, argument.value):
            if handle := handle_of(kind):
                yield template, position, handle


def _deduced(parameter: Type, argument: Type) -> Iterator[tuple[int, Type]]:
    """The position of each template parameter in a function parameter's type, and the type that it gets."""
    if parameter.kind is TypeKind.PARAMETER:
        yield parameter.size, argument
    elif parameter.pointee and argument.pointee:
        yield from _deduced(parameter.pointee, argument.pointee)
    else:
        for pair in zip(parameter.arguments, argument.arguments, strict=False):
            yield from _deduced(*pair)


def given_to_class(variable: Cursor, kind: Type, declarations: Declarations) -> Iterator[Given]:
    if not any(each.named(HANDLES) for each in (kind.pointee or kind.value).arguments):
        return
    record = variable.type if kind.kind is TypeKind.RECORD else variable.type.get_pointee()
    for position in range(record.get_num_template_arguments()):
        handle = declarations.types.describe(record.get_template_argument_type(position)).named(HANDLES)
        if (
            handle
            and (template := template_of(record.get_canonical().get_declaration()))._kind_id in TEMPLATES
        ):
            yield template, position, handle


def type_of_field(owner: Cursor, name: str, declarations: Declarations) -> Type | None:
    """The type of a field of a `Span<P>`, if that is one of the template's arguments. clang waits for `P`."""
    kind = owner.type
    while kind._kind_id in INDIRECTIONS:
        kind = kind.get_pointee()
    template = kind.get_declaration()
    is_own = template and template._kind_id in TEMPLATES and declarations.origin(template) is Origin.PROJECT
    definition = template.get_definition() if is_own else None
    fields = (each for each in (children(definition) if definition else ()) if each._kind_id == Id.FIELD_DECL)
    declared = next((declarations.types.of(each) for each in fields if each.spelling == name), UNKNOWN)
    position = declared.size
    if declared.kind is not TypeKind.PARAMETER or position >= kind.get_num_template_arguments():
        return None
    return declarations.types.describe(kind.get_template_argument_type(position))


def deduce_from(source: Node, variable: Cursor, declarations: Declarations) -> None:
    """Gives an `auto` variable, or its bindings, the handle that its range or its value holds."""
    deduced = variable.type.get_pointee() if declarations.types.of(variable).inner else variable.type
    if deduced.kind != cindex.TypeKind.AUTO:
        return
    kinds = [each.type.value for each in (source.children if isinstance(source, InitList) else ())]
    kinds += (inner for each in walk(source) for part in each.type.value.parts() for inner in _elements(part))
    handle = next((each for each in kinds if each.named(HANDLES)), None)
    if handle is None:
        return
    # A container that also holds the plain integer does not tell which is which.
    integers = (each for each in source.type.value.arguments if each.name == handle.name)
    if not all(each.named(HANDLES) or each.is_substituted for each in integers):
        return
    bindings = [each for each in children(variable) if each._kind_id == Id.UNEXPOSED_DECL]
    has_typedefs = bindings and not declarations.types.of(variable).value.arguments  # a plain struct's fields
    for each in bindings or [variable]:
        kind = declarations.describe(each).type.value
        if kind.kind is TypeKind.RECORD and any(part.name == handle.name for part in kind.parts()):
            declarations.retype(each, kind._replace(arguments=(*kind.arguments, handle)))
        elif kind.name == handle.name and not has_typedefs:
            declarations.retype(each, kind._replace(aliases=handle.aliases))


def is_element(value: Node) -> bool:
    """Whether a value comes out of a container as it is, or is a record."""
    if value.type.value.kind is TypeKind.RECORD:
        return True
    is_member = (
        isinstance(value, Call | OperatorCall | NameUse)
        and value.declaration
        and not value.declaration.is_global
    )
    return bool(is_member and value.type.value.is_substituted)


def _elements(kind: Type) -> tuple[Type, ...]:
    if kind.kind is TypeKind.ARRAY and kind.inner:
        return (kind.inner,)
    return kind.arguments if kind.kind is TypeKind.RECORD else ()
