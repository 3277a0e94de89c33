"""Says which operands need a cast, since a handle that is an integer in CUDA is a pointer in HIP."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import chain, repeat
from typing import NamedTuple

from astport.passes.file import File, once_per_file
from astport.target.behaviour import BEHAVIOUR, HANDLES
from astport.tree.handles import computes_with_integers
from astport.tree.nodes import (
    ASSIGNMENTS,
    COMPARISONS,
    Block,
    Branch,
    Call,
    Conversion,
    Declaration,
    InitList,
    Launch,
    Literal,
    NameUse,
    Node,
    OperatorCall,
    Return,
    Role,
    Variable,
    walk,
)
from astport.tree.types import UNKNOWN, Type, TypeKind, aliased, builtin, substituted

INTEGER = "unsigned long long"
_NUMBER = "number"  # in place of a handle's name, for a type that surely is one
_STORES = BEHAVIOUR["standard"]["stores"]
_PACKERS = BEHAVIOUR["standard"]["forwarding"]["packers"]
_HASH = f"std::hash<{INTEGER}>"  # a specialisation, whose parameter is spelled as the integer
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


@once_per_file
def pointer_handles(file: File) -> dict[str, str]:
    """The HIP name of each handle that is a pointer: not a texture in software, nor what the user maps."""
    symbols = filter(None, map(file.catalog.get, HANDLES))
    return {each.name: each.hip_name for each in symbols if each.hip_name and each.hip_declaration}


class Needs:
    def __init__(self, file: File) -> None:
        self._file, self._handles = file, pointer_handles(file)
        self._packed: set[Node] = set()  # calls of `make_pair` whose result's place is known

    def of(self, node: Node, result: Type) -> Iterator[Need]:
        """The operands of one node that need a cast. Ask for a node before those below it."""
        match node:
            case OperatorCall(declaration=None):
                yield from self._of_operator(node)
            case Conversion(is_explicit=True, children=[operand]):
                yield from self._of_cast(node, operand)
            case Return(children=[value]):
                # A deduced result has the type of what is returned, and callers take it for that.
                yield from self._put(value, value.type if result == UNKNOWN else result)
            case Variable(children=[value]):
                yield from self._put(value, node.type)
            case InitList():
                members = node.members or [node.type.pointee or node.type] * len(node.children)
                for value, member in zip(node.children, members, strict=False):
                    yield from self._put(value, self._as_written(member, node.type))
            case Branch(name="switch", children=[value, *_]):
                yield from self._as_integers(value)
            case Launch():
                for value, parameter in zip(node.arguments, node.parameters, strict=False):
                    yield from self._passed(value, parameter, self._slot(parameter))
            case Call() if node in self._packed:
                return
            case Call(destinations=[_, *_]):
                yield from self._forwarded(node.arguments, node.destinations, node)
            case OperatorCall(name="=", children=[target, value]) if _packer(value):
                yield from self._put(value, target.type, target)
            case Call(name=name) if name in _STORES:
                yield from self._of_store(node.arguments, *_STORES[name])
            case OperatorCall(declaration=Declaration(name=name)) if name in _STORES:
                yield from self._of_store(node.children, *_STORES[name])
            case OperatorCall(name="()", children=[functor, value]) if functor.type.value.name == _HASH:
                key = functor.type.value.arguments[0]
                yield from self._stored(
                    value, self._slot(key if key.spelling == INTEGER else substituted(key))
                )
            case Call() | OperatorCall():
                yield from self._of_call(node)

    def _as_written(self, member: Type, record: Type) -> Type:
        """A member of a `Span<CUdeviceptr>` with its typedef, unless the class has the plain integer too."""
        alike = [
            each for each in record.value.arguments if each.name == member.name and member.is_substituted
        ]
        return alike[0] if alike and all(each.named(self._handles) for each in alike) else member

    def _of_operator(self, node: OperatorCall) -> Iterator[Need]:
        symbol, operands = node.name, node.children
        if symbol == "=":
            yield from self._stored(operands[-1], self._slot_of(operands[0]))
        elif symbol in ASSIGNMENTS or symbol in ("++", "--"):
            if handle := self._handle_of(operands[0]):
                yield Need(operands[0], Cast.IN_PLACE, handle)
            yield from self._as_integers(*operands[1:])
        elif symbol == "?":
            yield from () if self._handle_of(node) else self._as_integers(*operands[1:])
        elif symbol in COMPARISONS:
            tests_for_null = symbol in ("==", "!=") and any(map(_is_zero, operands))
            if (
                not tests_for_null
                and all(each.type.value.is_number for each in operands)
                and self._differ(*map(self._handle_of, operands))
            ):
                yield from self._as_integers(*operands)
        elif symbol not in _TESTS and (len(operands) > 1 or symbol not in ("*", "&")):
            yield from self._as_integers(*operands)

    def _of_cast(self, cast: Conversion, operand: Node) -> Iterator[Need]:
        slot, is_static = self._slot(cast.type), cast.name == "static_cast"
        if slot == _NUMBER and (is_static or cast.type.size != 8 or cast.type.kind is not TypeKind.INTEGER):
            yield from self._as_integers(operand)
        elif slot in self._handles and is_static:
            yield from self._stored(operand, slot)
        elif slot in self._handles and cast.name == "reinterpret_cast":
            target = operand.type.pointee or operand.type
            if target.is_const or target.is_volatile:  # the cast may not drop that
                yield Need(operand, Cast.TO_INTEGER, slot)

    def _of_call(self, call: Call | OperatorCall) -> Iterator[Need]:
        parameters = call.declaration.type.arguments if call.declaration else ()
        if (
            isinstance(call, Call)
            and not call.is_typed
            and (symbol := self._file.symbol(call))
            and symbol.signatures
        ):
            listed = symbol.signatures[0].parameters
            parameters = tuple(
                aliased(each, builtin("long")) if each in self._handles else UNKNOWN for each in listed
            )
        # The first child is the callee, or a member operator's object.
        is_free_operator = isinstance(call, OperatorCall) and call.declaration and call.declaration.is_global
        arguments = call.children if is_free_operator else call.children[1:]
        ends = {} if _computes_with_integers(call) else dict(zip(arguments, call.ends, strict=False))
        for argument, end in ends.items():
            yield from self._forwarded([argument], [end], None) if end.is_number else ()
        for argument, parameter in zip(arguments, parameters, strict=False):
            if ends.get(argument, UNKNOWN).is_number:
                continue
            is_plain = parameter.is_substituted and _computes_with_integers(call)
            if _packer(argument):
                yield from self._put(argument, parameter, call)
            elif is_plain or self._takes_number(call, parameter.value, argument):
                yield from self._as_integers(argument)
            elif (
                parameter.kind is TypeKind.REFERENCE
                and not parameter.value.is_const
                and self._handle_of(argument)
            ):
                continue  # a forwarding reference, which keeps no sign of being a template's
            else:
                yield from self._passed(
                    argument, parameter, self._slot(parameter) or self._deduced(call, parameter)
                )

    def _takes_number(self, call: Node, parameter: Type, argument: Node) -> bool:
        """Whether a template's parameter is an integer in the port too, though it is given a handle."""
        if not (parameter.is_number and parameter.is_substituted and self._handle_of(argument)):
            return False
        return parameter.name != argument.type.value.name or self._is_of_integers(call)

    def _is_of_integers(self, access: Node) -> bool:
        """Whether this is a subscript or a member call of a variable like a `vector<unsigned long long>`."""
        match access:
            case (
                OperatorCall(name="[]", children=[NameUse() as owner, _])
                | Call(children=[NameUse(role=Role.MEMBER, children=[NameUse() as owner]), *_])
            ) if not (owner.type.value.is_substituted or self._held_in(owner)):
                return any(
                    self._slot(each) == _NUMBER and each.name == INTEGER
                    for each in owner.type.value.arguments
                )
        return False

    def _slot_of(self, target: Node) -> str:
        """As `_slot`, for what is assigned to."""
        if slot := self._handle_of(target) or self._slot(target.type):
            return slot
        is_plain = target.type.value.name not in HANDLES.values() or self._is_of_integers(target)
        return _NUMBER if target.type.value.is_number and is_plain else ""

    def _of_store(self, arguments: Sequence[Node], place: int, value: int) -> Iterator[Need]:
        if value >= len(arguments):
            return
        target, given = arguments[place], arguments[value]
        kind = target.type.value
        slot = self._slot(kind.pointee) if kind.pointee else self._slot_of(target)
        if not slot and not kind.is_number and any(each.name == INTEGER for each in kind.parts()):
            slot = self._held_in(target)
        yield from self._stored_later(given, slot)

    def _stored_later(self, value: Node, slot: str) -> Iterator[Need]:
        """The value's type is deduced apart, so even a 0 is no null pointer by the time it is stored."""
        if slot in self._handles and _is_zero(value):
            yield Need(value, Cast.TO_HANDLE, slot)
        else:
            yield from self._stored(value, slot)

    def _forwarded(
        self, values: Sequence[Node], kinds: Sequence[Type], holder: Node | None
    ) -> Iterator[Need]:
        """`holder` is the expression whose types may show the typedefs that `kinds` have lost."""
        has_typedefs = any(each.named(self._handles) for each in kinds)
        for value, kind in zip(values, kinds, strict=False):
            if _packer(value):
                yield from self._put(value, kind, holder)
            elif not (kind.is_number and kind.is_substituted):
                yield from self._stored_later(value, self._slot(kind))
            elif kind.name != INTEGER or has_typedefs or (holder and self._is_of_integers(holder)):
                yield from self._as_integers(value)
            elif holder:
                yield from self._stored_later(value, self._held_in(holder))

    def _put(self, value: Node, kind: Type, holder: Node | None = None) -> Iterator[Need]:
        """As `_stored`, and the values of a `make_pair` go into the members of the pair that takes it."""
        packer, members = _packer(value), kind.value.arguments
        if packer and len(members) == len(packer.arguments):
            self._packed.add(packer)
            yield from self._forwarded(packer.arguments, [substituted(each) for each in members], holder)
        else:
            yield from self._stored(value, self._slot(kind))

    def _passed(self, argument: Node, parameter: Type, slot: str) -> Iterator[Need]:
        if parameter.pointee and (handle := self._slot(parameter.pointee)) in self._handles:
            if argument.type.pointee and self._slot(argument.type.pointee) == _NUMBER:
                yield Need(argument, Cast.TO_POINTER, handle)
        else:
            yield from self._stored(argument, slot)

    def _stored(self, value: Node, slot: str) -> Iterator[Need]:
        """What a value needs in order to go into a variable, a parameter or a result."""
        is_integer = value.type.value.kind is TypeKind.INTEGER and not isinstance(value, InitList)
        if slot == _NUMBER:
            yield from self._as_integers(value)
        elif slot and (handle := self._handle_of(value)):
            yield from [Need(value, Cast.TO_HANDLE, slot)] if self._differ(slot, handle) else []
        elif slot and (is_integer or self._is_arithmetic(value)) and not _is_zero(value):
            yield Need(value, Cast.TO_HANDLE, slot)

    def _differ(self, *handles: str) -> bool:
        """Whether these have several types in HIP, as a texture and a surface do."""
        return len({self._handles.get(each) for each in handles}) > 1

    def _is_arithmetic(self, value: Node) -> bool:
        """With no AST, the sum of a handle and a value of unknown type is still known to be an integer."""
        return (
            isinstance(value, OperatorCall)
            and value.name in ("+", "-")
            and any(self._handle_of(each) or self._is_arithmetic(each) for each in value.children)
        )

    def _as_integers(self, *operands: Node) -> Iterator[Need]:
        return (Need(each, Cast.TO_INTEGER, handle) for each in operands if (handle := self._handle_of(each)))

    def _handle_of(self, value: Node) -> str:
        """The handle's type, if this expression is a pointer in the port."""
        if value.type.value.kind is not TypeKind.INTEGER:
            return ""
        match value:
            case Block(children=[Block(children=[*_, last])]):  # a statement expression
                return self._handle_of(last)
        if isinstance(value, OperatorCall) and value.declaration is None:
            if value.name == "?":
                handles = [self._handle_of(each) for each in value.children[1:] if not _is_zero(each)]
                return handles[0] if handles and not self._differ(*handles) else ""
            if value.name in ASSIGNMENTS or value.name in ("++", "--"):
                return self._handle_of(value.children[0])
            if value.name != "[]" and (value.name != "*" or len(value.children) > 1):
                return ""
        slot = self._slot(value.type)
        return "" if slot == _NUMBER else slot or self._deduced(value, value.type)

    def _slot(self, kind: Type) -> str:
        """A handle's name, or `_NUMBER`. Empty for other types, and for what a template was given."""
        kind = kind.value
        return kind.named(self._handles) or (_NUMBER if kind.is_number and not kind.is_substituted else "")

    def _deduced(self, expression: Node, kind: Type) -> str:
        """A template forgets its arguments' typedefs, so look for `vector<CUdeviceptr>` in the expression."""
        if kind.value.name != INTEGER or _computes_with_integers(expression):
            return ""
        # A function template that is given a handle deduces it.
        if not isinstance(expression, Call) or expression.declaration is None:
            return self._held_in(expression)
        written = (self._is_spelled_in(each) for each in expression.declaration.type.arguments)
        pairs = zip(expression.arguments, chain(written, repeat(False)), strict=False)
        deducing = [argument for argument, is_written in pairs if not is_written]
        holders = (*expression.children[0].children, *deducing)  # the first is a member's object
        found = (*map(self._held_in, holders), *map(self._handle_of, deducing))
        return self._among_arguments(expression.type) or next(filter(None, found), "")

    def _is_spelled_in(self, parameter: Type) -> bool:
        return any(part.named(self._handles) for part in parameter.parts())

    def _held_in(self, expression: Node) -> str:
        return next(filter(None, (self._among_arguments(each.type) for each in walk(expression))), "")

    def _among_arguments(self, kind: Type) -> str:
        records = (part for part in kind.parts() if part.kind is TypeKind.RECORD)
        held = (argument.named(self._handles) for each in records for argument in each.arguments)
        return next(filter(None, held), "")


def _computes_with_integers(call: Node) -> bool:
    """A template such as `T align(T)` cannot be given a pointer. The standard's return references."""
    if not isinstance(call, Call) or call.declaration is None or call.name in _STORES:
        return False
    is_of_integers = computes_with_integers(call.declaration, (each.type for each in call.arguments))
    return is_of_integers and (call.declaration.type.inner or UNKNOWN).name == INTEGER


def _packer(value: Node) -> Call | None:
    """The call of `make_pair` or `make_tuple` that a value is, or is converted from."""
    if isinstance(value, Conversion) and not value.is_explicit:
        return _packer(value.children[0])
    return value if isinstance(value, Call) and value.name in _PACKERS else None


def _is_zero(value: Node) -> bool:
    return isinstance(value, Literal) and value.value == 0
