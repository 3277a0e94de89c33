"""Finds where code treats as an integer a handle, such as CUdeviceptr, that is a pointer in HIP."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Literal

from astport.frontend.arguments import as_written, written_arguments
from astport.frontend.declarations import Owners
from astport.frontend.libclang import (
    EXPANDED,
    WRITTEN,
    Cursor,
    Kind,
    cindex,
    evaluate,
    ids,
    locate,
    unary_operator,
)
from astport.frontend.requests import FileText
from astport.text.facts import Conversion

_HANDLES = ("CUdeviceptr", "CUmemGenericAllocationHandle", "cufftHandle")
_MENTION = re.compile(rf"\b({'|'.join(_HANDLES)})(?:_v\d)?\b")
# The toolkit's fields that hold a handle.
_FIELDS = (b"srcDevice", b"dstDevice", b"devPtr", b"dptr")
# The driver's functions that take an address may be given a plain integer.
_TAKES_AN_ADDRESS = re.compile(rb"\bcuMem\w+")
_WORD = re.compile(rb"[A-Za-z_]\w*")
_MACRO = re.compile(rb"#[ \t]*define[ \t]+(\w+)((?:\\\r?\n|.)*)")
_INTEGER = "integer"

_T = cindex.TypeKind
_B = cindex.BinaryOperator
_INTEGERS = range(_T.CHAR_U.value, _T.INT128.value + 1)
_NUMBERS = range(_T.CHAR_U.value, _T.LONGDOUBLE.value + 1)
_HOLDERS = ids(Kind.VAR_DECL, Kind.PARM_DECL, Kind.FIELD_DECL, Kind.TYPEDEF_DECL, Kind.TYPE_ALIAS_DECL)
_FUNCTIONS = ids(Kind.FUNCTION_DECL, Kind.FUNCTION_TEMPLATE, Kind.CXX_METHOD, Kind.CONVERSION_FUNCTION)
_CASTS = ids(
    Kind.CSTYLE_CAST_EXPR,
    Kind.CXX_FUNCTIONAL_CAST_EXPR,
    Kind.CXX_STATIC_CAST_EXPR,
    Kind.CXX_REINTERPRET_CAST_EXPR,
)
_LOGICAL = (_B.LAnd, _B.LOr, _B.Comma)
_COMPARISONS = (_B.LT, _B.GT, _B.LE, _B.GE, _B.EQ, _B.NE)
# clang's numbers for unary operators.
_STEPS, _ARITHMETIC = range(1, 5), range(7, 10)


def find_conversions(owners: Owners, files: Sequence[FileText]) -> Iterator[tuple[str, Conversion]]:
    """Each conversion, with the path of its file."""
    if any(word.encode() in file.text for file in files for word in (*_HANDLES, "cuMem")):
        yield from _Finder(owners, files).visit(owners.unit.cursor, result=None)


class _Finder:
    def __init__(self, owners: Owners, files: Sequence[FileText]) -> None:
        self._owners = owners
        self._macros_with: defaultdict[bytes, list[bytes]] = defaultdict(list)
        for name, body in (macro for file in files for macro in _MACRO.findall(file.text)):
            for word in _WORD.findall(body):
                self._macros_with[word].append(name)
        self._words: set[bytes] = set()
        self._watch(*_FIELDS, *(handle.encode() for handle in _HANDLES))
        self._watch(*(name for file in files for name in _TAKES_AN_ADDRESS.findall(file.text)))

    def _watch(self, *words: bytes) -> None:
        """Only text that has a watched word, or a macro that leads to one, is looked into."""
        pending = list(words)
        while pending:
            self._words.add(word := pending.pop())
            pending += self._macros_with.pop(word, ())

    def visit(self, parent: Cursor, result: Any | None) -> Iterator[tuple[str, Conversion]]:
        children = [child for child in parent.get_children() if not child.kind.is_preprocessing()]
        # A method sees the members below it, and the text of `b` in `CUdeviceptr a, b;` lacks its type.
        for child in children:
            self._remember(child)
        for child in children:
            if self._may_hold_a_handle(child):
                for operand, to, handle in _conversions(child, result):
                    yield from self._place(operand, child, to, handle)
                yield from self.visit(child, _result_inside(child, result))

    def _remember(self, declaration: Cursor) -> None:
        is_typed = declaration._kind_id in _HOLDERS or declaration._kind_id in _FUNCTIONS
        is_own = is_typed and self._owners.file(locate(EXPANDED, declaration.location)[0])
        if is_own and (_mentioned(declaration.type) or _mentioned(declaration.result_type)):
            self._watch(declaration.spelling.encode())

    def _may_hold_a_handle(self, cursor: Cursor) -> bool:
        extent = cursor.extent
        handle, start = locate(EXPANDED, extent.start)
        file = self._owners.file(handle)
        if file is None:
            return False
        end = locate(WRITTEN, extent.end)[1]
        return not self._words.isdisjoint(_WORD.findall(file.text, start, end))

    def _place(self, operand: Cursor, user: Cursor, to: Any, name: str) -> Iterator[tuple[str, Conversion]]:
        handle, start, end = _written(operand)
        if (handle, start, end) == _written(user):  # perhaps only its brackets are a macro's
            handle, start, end = _written(_core(operand))
        if file := self._owners.file(handle):
            is_in_a_macro = (handle, start, end) == _written(user) or end <= start
            yield file.path, Conversion(start, max(start, end), "hidden" if is_in_a_macro else to, name)


def _written(cursor: Cursor) -> tuple[int | None, int, int]:
    return *locate(WRITTEN, cursor.extent.start), locate(WRITTEN, cursor.extent.end)[1]


def _result_inside(cursor: Cursor, outer: Any | None) -> Any | None:
    if cursor._kind_id == Kind.LAMBDA_EXPR.value:
        return next((each.type for each in cursor.get_children() if each.kind == Kind.TYPE_REF), None)
    return cursor.result_type if cursor._kind_id in _FUNCTIONS else outer


_Needed = Iterator[tuple[Cursor, Literal["integer", "handle", "pointer", "in place"], str]]


def _conversions(node: Cursor, result: Any | None) -> _Needed:
    """The operands of one node that need a cast, what to, and the handle's type."""
    kind = node._kind_id
    operands = [child for child in node.get_children() if child.kind.is_expression()]
    if not operands:
        return
    if kind == Kind.BINARY_OPERATOR.value:
        yield from _binary(node.binary_operator, *operands)
    elif kind == Kind.COMPOUND_ASSIGNMENT_OPERATOR.value:
        if handle := _handle_of(operands[0]):
            yield operands[0], "in place", handle
        yield from _as_integers(operands[1])
    elif kind == Kind.UNARY_OPERATOR.value:
        if unary_operator(node) in _STEPS and (handle := _handle_of(operands[0])):
            yield operands[0], "in place", handle
        elif unary_operator(node) in _ARITHMETIC:
            yield from _as_integers(operands[0])
    elif kind == Kind.CONDITIONAL_OPERATOR.value and not _handle_of(node):
        yield from _as_integers(*operands[1:])
    elif kind in _CASTS:
        yield from _cast(node, operands[-1])
    elif kind == Kind.RETURN_STMT.value:
        # A deduced result has the type of what is returned, and callers take it for that.
        slot = _slot(operands[0].type if result is None else result)
        yield from _stored(operands[0], slot)
    elif kind in _HOLDERS:
        yield from _stored(operands[-1], _slot(node.type))
    elif kind == Kind.INIT_LIST_EXPR.value:
        for operand, slot in zip(operands, _slots_of_aggregate(node.type, len(operands)), strict=False):
            yield from _stored(operand, slot)
    elif kind == Kind.CONSTRUCTOR.value:
        children = list(node.get_children())
        for member, operand in pairwise(children):
            if member._kind_id == Kind.MEMBER_REF.value:
                yield from _stored(operand, _slot(member.type))
    elif kind == Kind.CALL_EXPR.value:
        yield from _call(node)


def _binary(operator: Any, left: Cursor, right: Cursor) -> _Needed:
    if operator == _B.Assign:
        yield from _stored(right, _handle_of(left) or _slot(left.type))
    elif operator in _COMPARISONS:
        handles = [_handle_of(left), _handle_of(right)]
        tests_for_null = operator in (_B.EQ, _B.NE) and (_is_zero(left) or _is_zero(right))
        if not all(handles) and not tests_for_null:
            yield from _as_integers(left, right)
    elif operator not in _LOGICAL:
        yield from _as_integers(left, right)


def _cast(cast: Cursor, operand: Cursor) -> _Needed:
    is_static = cast._kind_id == Kind.CXX_STATIC_CAST_EXPR.value
    slot, given = _slot(cast.type), _core(operand).type.get_canonical()
    if slot == _INTEGER and (
        is_static or cast.type.get_size() != 8 or cast.type.get_canonical()._kind_id not in _INTEGERS
    ):
        yield from _as_integers(operand)
    elif slot not in ("", _INTEGER) and is_static:
        yield from _stored(operand, slot)
    elif slot not in ("", _INTEGER) and cast._kind_id == Kind.CXX_REINTERPRET_CAST_EXPR.value:
        target = given.get_pointee() if given.kind == _T.POINTER else given
        if target.is_const_qualified() or target.is_volatile_qualified():  # the cast may not drop that
            yield operand, "integer", slot


def _call(call: Cursor) -> _Needed:
    callee = call.referenced
    if callee is None or callee.type.get_canonical().kind != _T.FUNCTIONPROTO:
        return
    parameters = [each.type for each in callee.get_arguments() if each] or list(
        callee.type.get_canonical().argument_types()
    )
    arguments = written_arguments(call)
    if (
        callee.kind == Kind.CXX_METHOD
        and callee.spelling.startswith("operator")
        and len(arguments) > len(parameters)
    ):
        arguments = arguments[1:]  # the object
    for argument, parameter in zip(arguments, parameters, strict=False):
        if _computes_with_integers(call) and parameter.get_canonical()._kind_id in _INTEGERS:
            yield from _stored(argument, _INTEGER)
        elif (handle := _pointee_slot(parameter)) not in ("", _INTEGER):
            if _pointee_slot(_core(argument).type) == _INTEGER:
                yield argument, "pointer", handle
        else:
            yield from _stored(argument, _slot(parameter) or _element_of(call, parameter))


def _pointee_slot(clang_type: Any) -> str:
    return _slot(clang_type.get_pointee()) if clang_type.kind == _T.POINTER else ""


def _computes_with_integers(call: Cursor) -> bool:
    """A template such as `T align(T)` cannot be given a pointer. The standard's return references."""
    callee = call.referenced if call.kind == Kind.CALL_EXPR else None
    if callee is None or callee.kind != Kind.FUNCTION_DECL or callee.get_num_template_arguments() <= 0:
        return False
    return bool(callee.result_type.get_canonical().kind == _T.ULONGLONG and not _slot(callee.result_type))


def _stored(value: Cursor, slot: str) -> _Needed:
    """What a value needs in order to go into a variable, a parameter or a result."""
    if slot == _INTEGER:
        yield from _as_integers(value)
    elif slot and _is_integer(value) and not _is_zero(value):
        yield value, "handle", slot


def _is_integer(value: Cursor) -> bool:
    """Whether a value is still an integer in the port. A list in braces is looked at by itself."""
    core = _core(value)
    is_integral = core.type.get_canonical()._kind_id in _INTEGERS
    return is_integral and core.kind != Kind.INIT_LIST_EXPR and not _handle_of(value)


def _as_integers(*operands: Cursor) -> _Needed:
    for operand in operands:
        if handle := _handle_of(operand):
            yield operand, "integer", handle


def _handle_of(expression: Cursor) -> str:
    """The handle's type, if this expression is a pointer in the port."""
    core = _core(expression)
    kind = core._kind_id
    if kind in ids(Kind.BINARY_OPERATOR, Kind.COMPOUND_ASSIGNMENT_OPERATOR):
        stores = kind == Kind.COMPOUND_ASSIGNMENT_OPERATOR.value or core.binary_operator == _B.Assign
        return _handle_of(next(core.get_children())) if stores else ""
    if kind == Kind.CONDITIONAL_OPERATOR.value:
        branches = [branch for branch in list(core.get_children())[1:] if not _is_zero(branch)]
        handles = [_handle_of(branch) for branch in branches]
        return handles[0] if handles and all(handles) else ""
    if kind == Kind.UNARY_OPERATOR.value and unary_operator(core) in _ARITHMETIC:
        return ""
    slot = _slot(core.type)
    return "" if slot == _INTEGER else slot or _element_of(core, core.type)


def _slot(clang_type: Any) -> str:
    """A handle's name, "integer" for a type that is surely a number, and otherwise nothing."""
    while True:
        if clang_type.kind in (_T.LVALUEREFERENCE, _T.RVALUEREFERENCE):
            clang_type = clang_type.get_pointee()
        elif clang_type.kind == _T.ELABORATED:
            clang_type = clang_type.get_named_type()
        elif found := _MENTION.fullmatch(clang_type.spelling.removeprefix("const ")):
            return found[1]
        elif clang_type.kind == _T.TYPEDEF:
            clang_type = clang_type.get_declaration().underlying_typedef_type
        else:
            is_deduced = clang_type.kind == _T.AUTO
            kind = (clang_type.get_canonical() if is_deduced else clang_type)._kind_id
            return _INTEGER if kind in _NUMBERS else ""


def _element_of(expression: Cursor, clang_type: Any) -> str:
    """A template forgets its arguments' names, so look for `vector<CUdeviceptr>` in the expression."""
    canonical = clang_type.get_canonical()
    if canonical.kind in (_T.LVALUEREFERENCE, _T.RVALUEREFERENCE):
        canonical = canonical.get_pointee()
    if canonical.kind != _T.ULONGLONG or _computes_with_integers(expression):
        return ""
    spellings = (each.type.spelling for each in expression.walk_preorder() if each.kind.is_expression())
    found = (_MENTION.search(spelling) for spelling in spellings if "<" in spelling)
    # A function template that is given a handle deduces it.
    arguments = written_arguments(expression) if expression.kind == Kind.CALL_EXPR else []
    return next((each[1] for each in found if each), "") or next(filter(None, map(_handle_of, arguments)), "")


def _slots_of_aggregate(clang_type: Any, count: int) -> list[str]:
    if clang_type.kind in (_T.CONSTANTARRAY, _T.INCOMPLETEARRAY):
        return [_slot(clang_type.element_type)] * count
    if clang_type.get_canonical().kind == _T.RECORD:
        return [_slot(field.type) for field in clang_type.get_canonical().get_fields()]
    return [_slot(clang_type)]


def _mentioned(clang_type: Any) -> bool:
    return bool(_MENTION.search(clang_type.spelling)) or _slot(clang_type) not in ("", _INTEGER)


def _core(expression: Cursor) -> Cursor:
    """An expression without its brackets and implicit conversions."""
    expression = as_written(expression)
    while expression._kind_id == Kind.PAREN_EXPR.value:
        expression = as_written(next(expression.get_children()))
    return expression


def _is_zero(expression: Cursor) -> bool:
    core = _core(expression)
    is_null = core._kind_id == Kind.GNU_NULL_EXPR.value
    return is_null or (core._kind_id == Kind.INTEGER_LITERAL.value and evaluate(core) == 0)
