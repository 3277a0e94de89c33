"""Builds the nodes of expressions."""

from __future__ import annotations

import re
from itertools import chain, repeat

from astport.frontend import launches, lists
from astport.frontend.demands import DEMANDING_CALLS
from astport.frontend.forwarding import destinations
from astport.frontend.handles import given_to_function, type_of_field
from astport.frontend.libclang import (
    WRITTEN,
    Cursor,
    Id,
    Kind,
    children,
    evaluate,
    extent_of,
    ids,
    is_expression,
    lib,
    operator_symbol,
    overloads,
    referenced,
    spelling,
)
from astport.frontend.places import word_at
from astport.frontend.reader import DECLARATIONS, Builders, Reader
from astport.model import Span
from astport.target.behaviour import BEHAVIOUR, HANDLES, VECTORS
from astport.tree.demands import LAUNCH
from astport.tree.nodes import (
    Block,
    Call,
    Conversion,
    Entity,
    InitList,
    Launch,
    Literal,
    NameUse,
    Node,
    OperatorCall,
    Origin,
    Role,
    walk,
)
from astport.tree.types import UNKNOWN, Type
from astport.tree.vectors import Component

_CONFIGURATION_CALLS = ("__cudaPushCallConfiguration", "cudaConfigureCall")
_OPERATOR = re.compile(r"operator(\W+)")
_FOLD = re.compile(rb"\s*([-+*/%&|^]+)\s*\.\.\.\s*\1\s*")  # libclang does not expose a fold expression
_WORDS = re.compile(rb"\w+")
_LONGEST_PLAIN_TABLE = 1000  # bytes; the numbers of a longer one get no nodes
_CASTS = {
    Id.CSTYLE_CAST_EXPR: "",
    Id.CXX_FUNCTIONAL_CAST_EXPR: "",
    Id.CXX_STATIC_CAST_EXPR: "static_cast",
    Id.CXX_REINTERPRET_CAST_EXPR: "reinterpret_cast",
    Id.CXX_CONST_CAST_EXPR: "const_cast",
}
_NULLS = ids(Kind.GNU_NULL_EXPR, Kind.CXX_NULL_PTR_LITERAL_EXPR)
_NUMBERS = ids(
    Kind.INTEGER_LITERAL, Kind.FLOATING_LITERAL, Kind.CHARACTER_LITERAL, Kind.CXX_BOOL_LITERAL_EXPR
)
_OPERATORS = ids(
    Kind.BINARY_OPERATOR, Kind.COMPOUND_ASSIGNMENT_OPERATOR, Kind.UNARY_OPERATOR, Kind.CONDITIONAL_OPERATOR,
    Kind.ARRAY_SUBSCRIPT_EXPR,
)  # fmt: skip
_OVERLOADS, _MEMBER = Id.OVERLOADED_DECL_REF, Id.MEMBER_REF_EXPR
_BINDING = Id.UNEXPOSED_DECL
_CALL = Id.CALL_EXPR


class Expressions(Reader):
    _converted_cursor: Cursor = None  # the operand of the latest implicit conversion

    def _expression_builders(self) -> Builders:
        return (
            (_NUMBERS | _NULLS | ids(Kind.STRING_LITERAL), self._literal),
            (_OPERATORS, self._operator),
            (_CASTS, self._cast),
            (ids(Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR, Kind.DECL_STMT), self._transparent),
            (ids(Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR), self._name),
            ([_CALL], self._call),
            (ids(Kind.INIT_LIST_EXPR), self._list),
        )

    def _transparent(self, cursor: Cursor) -> Node | None:
        """A default argument has no text, and gets no node."""
        cursors = children(cursor)
        if len(cursors) == 1:
            self._converted_cursor = cursors[0]
            if node := self._node(cursors[0]):
                return node
        nodes, text = self._nodes(cursors) if len(cursors) > 1 else (), self._places.file.text
        if len(nodes) == 1:
            return nodes[0]
        if len(nodes) > 1 and (fold := _FOLD.fullmatch(text, nodes[-2].span.end, nodes[-1].span.start)):
            return self._operation(cursor, fold[1].decode(), nodes[-2:], None)
        return self._make(Block, cursor, nodes) if nodes or extent_of(cursor) else None

    def _name(self, cursor: Cursor) -> Node:
        target, span = referenced(cursor), self._places.span(cursor)
        # Most names are plain locals.
        if cursor._kind_id != _MEMBER and (local := self._declarations.unwatched_local(target)):
            return NameUse(span, span.start, self._context, local.type.value, (), local.name, local)
        cursors, is_converted = children(cursor), cursor is self._converted_cursor
        parts = self._nodes(cursors) if cursors else ()
        role = Role.MEMBER if cursor._kind_id == _MEMBER and parts else Role.USE
        is_resolved, kind = target._kind_id in DECLARATIONS, self._types.of(cursor)
        sets = [each for each in (*cursors, target) if each._kind_id == _OVERLOADS]
        if not is_resolved and sets and (candidates := overloads(sets[0])):
            origins = (self._declarations.describe(each).origin for each in candidates)
            cursor, target = sets[0], min(zip(origins, candidates, strict=True), key=lambda pair: pair[0])[1]
        elif not is_resolved:
            # A member of a dependent type has no declaration, and libclang does not tell its name.
            words = _WORDS.findall(self._places.file.text[span.start : span.end].partition(b"<")[0])
            name = words[-1].decode("latin-1") if words else ""
            self._called.add(name)
            if parts and self._request.names_handles:
                kind = type_of_field(cursors[0], name, self._declarations) or kind
            return NameUse(span, span.end - len(name), self._context, kind, parts, name, None, role)
        if len(parts) > 1:
            self._list_asides(parts[1:])
        declaration = self._declarations.describe(target)
        if target._kind_id == _BINDING and declaration.type.aliases:
            kind = declaration.type.value
        anchor, name = self._spelling(cursor, declaration.name)
        node = NameUse(span, anchor[1], self._context, kind, parts[:1], name, declaration, role)
        if declaration.entity is Entity.FUNCTION:
            self._callees[node] = anchor, cursor
            self._called.add(node.word)
            if declaration.origin is Origin.PROJECT and self._context.on_device:
                self.called_on_device[target.address] = target
        elif role is Role.MEMBER and self._request.walked_whole and self._is_constant_component(cursor, node):
            is_read = is_converted or kind.is_const
            self._list_at(anchor, Component(span, anchor[1], self._context, kind, parts[:1], is_read=is_read))
        return self._list_at(anchor, node) if is_resolved and self._declarations.is_watched(target) else node

    def _is_constant_component(self, member: Cursor, use: NameUse) -> bool:
        """Whether it is a vector's, and is in a constexpr function or is reached from something constexpr."""
        vector, holder = use.name.partition("::")[0], use.children[0]
        if BEHAVIOUR["types"]["aliases"].get(vector, vector) not in VECTORS:
            return False
        is_constexpr, root = self._declarations.is_constexpr, member
        if is_constexpr(self._caller):
            return True
        if not (use.type.is_const or any(isinstance(each, Call | InitList) for each in walk(holder))):
            return False
        while not is_constexpr(referenced(root)):
            if not (below := [each for each in children(root) if is_expression(each)]):
                return False
            root = below[0]
        return True

    def _literal(self, cursor: Cursor) -> Node:
        value = evaluate(cursor) if cursor._kind_id in _NUMBERS else 0 if cursor._kind_id in _NULLS else None
        return self._make(Literal, cursor, (), value=value)

    def _operator(self, cursor: Cursor) -> Node:
        return self._operation(cursor, operator_symbol(cursor), self._parts(cursor), None)

    def _operation(
        self, cursor: Cursor, symbol: str, operands: tuple[Node, ...], callee: NameUse | None
    ) -> Node:
        span, kind = self._places.span(cursor), self._types.of(cursor)
        if not operands:
            return Block(span, span.start, self._context, kind)
        declaration = callee.declaration if callee else None
        ends = self._ends(cursor) if symbol == "()" else ()
        node = OperatorCall(
            span, operands[0].span.end, self._context, kind, operands, symbol, declaration, ends
        )
        return self._list_at((self._places.file, 0), node) if symbol.encode() in self._watch.names else node

    def _cast(self, cursor: Cursor) -> Node:
        parts = self._parts(cursor)
        if parts and cursor._kind_id == Id.CXX_FUNCTIONAL_CAST_EXPR and isinstance(parts[-1], InitList):
            return parts[-1]
        if not parts:
            return self._make(Block, cursor, ())
        return self._make(Conversion, cursor, parts[-1:], name=_CASTS[cursor._kind_id], is_explicit=True)

    def _converted(self, call: Cursor, operand: Node, start: Cursor) -> Node:
        """The call of a constructor or a conversion function. A copy has no node."""
        kind = self._types.of(call)
        if kind.name == operand.type.name:
            return operand
        anchor = self._places.value_anchor(lib.clang_getRangeStart(lib.clang_getCursorExtent(start)))
        return self._list_at(anchor, Conversion(operand.span, anchor[1], self._context, kind, (operand,)))

    def _call(self, cursor: Cursor) -> Node:
        cursors, target = children(cursor), referenced(cursor)
        if len(cursors) > 1 and cursors[1]._kind_id == _CALL and spelling(cursors[1]) in _CONFIGURATION_CALLS:
            return self._launch(cursor, cursors)
        if len(self._context.spaces) > 1:
            self.calls_on_both_sides.append((cursor, self._caller, self._context))
        parts = self._nodes(cursors)
        if target._kind_id == Id.CONVERSION_FUNCTION and parts and parts[0].children:
            return self._converted(cursor, parts[0].children[0], cursor)
        if target._kind_id == Id.CONSTRUCTOR or not parts:
            is_watched = self._types.of(cursor).name in self._watch.types
            if len(parts) == 1 and (is_watched or not parts[0].type.is_number):
                return self._converted(cursor, parts[0], lib.clang_Cursor_getArgument(cursor, 0))
            declaration = self._declarations.describe(target) if parts else None
            return self._make(
                Call,
                cursor,
                (Block(Span(0, 0), 0, self._context), *parts),
                declaration=declaration,
                destinations=self._destinations(cursor, target, parts),
                ends=self._ends(cursor),
            )
        for callee in parts[:2]:
            is_infix = isinstance(callee, NameUse) and callee.role is Role.USE
            if isinstance(callee, NameUse) and is_infix and (found := _OPERATOR.fullmatch(callee.word)):
                operands = [each for each in parts if each is not callee]
                if (
                    found[1] == "="
                    and operands[-1].type.is_number
                    and operands[0].type.name in self._watch.types
                ):
                    operands[-1] = self._converted(cursor, operands[-1], cursors[-1])
                return self._operation(cursor, found[1], tuple(operands), callee)
        callee = parts[0]
        if not isinstance(callee, NameUse) or callee not in self._callees:
            name = callee.name if isinstance(callee, NameUse) else ""
            return self._make(Call, cursor, parts, name=name, ends=self._ends(cursor))
        anchor, named = self._callees[callee]
        ends = self._ends(cursor)
        if self._request.walked_whole and callee.declaration and callee.declaration.origin is Origin.PROJECT:
            # An integer that ends in a handle is given as one.
            pairs = zip(parts[1:], chain(ends, repeat(UNKNOWN)), strict=False)
            kinds = [end if end.named(HANDLES) else each.type for each, end in pairs]
            self._list_handles(given_to_function(target, kinds, self._declarations))
        is_watched = callee.word.encode() in self._watch.names
        # Through a macro that is only another name for the callee, the arguments stand at the macro's use.
        if is_watched and word_at(written := self._places.anchor(named, WRITTEN)) in self._request.aliases:
            anchor = written
        span, kind = self._places.span(cursor), self._types.of(cursor)
        passed = self._destinations(cursor, target, parts[1:]), ends
        node = Call(span, anchor[1], self._context, kind, parts, callee.name, callee.declaration, (), *passed)
        if callee.name in DEMANDING_CALLS:
            self._list_demand(callee.name, cursor, cursors[1:])
        return self._list_at(anchor, node) if is_watched else node

    def _ends(self, call: Cursor) -> tuple[Type, ...]:
        is_wanted = self._request.names_handles and not self._context.is_instantiation
        return self.wrappers.ends(call) if is_wanted else ()

    def _destinations(self, call: Cursor, callee: Cursor, arguments: tuple[Node, ...]) -> tuple[Type, ...]:
        is_wanted = self._request.walked_whole and arguments and callee._kind_id in DECLARATIONS
        return destinations(call, callee, len(arguments), self._declarations) if is_wanted else ()

    def _launch(self, cursor: Cursor, cursors: list[Cursor]) -> Node:
        is_statement = self._statement is not None and extent_of(self._statement) == extent_of(cursor)
        kernel = self._node(cursors[0]) or self._make(Block, cursor, ())
        # Each value's own type matters, and not the `dim3` that it is converted to.
        values = self._nodes(children(cursors[1])[1:])
        configuration, arguments = map(launches.as_written, (values, self._nodes(cursors[2:])))
        anchor = self._places.anchor(cursors[1])
        self._list_demand(LAUNCH, cursor, children(cursors[1])[1:])
        node = Launch(
            self._places.span(cursor),
            anchor[1],
            self._context,
            children=(kernel, *configuration, *arguments),
            configuration=configuration,
            arguments=arguments,
            is_statement=is_statement,
            **launches.describe_kernel(cursor, arguments, self._caller, self._declarations),
        )
        return self._list_at(anchor, node)

    def _list_demand(self, name: str, call: Cursor, arguments: list[Cursor]) -> None:
        self._repeats.spoil()  # the values come from all over the function
        for anchor, demand in self._demands.of_call(name, call, arguments, self._caller, self._context):
            self._list_at(anchor, demand)

    def _list(self, cursor: Cursor, holder: Cursor = None) -> Node:
        """In a template a list has no type of its own, so it takes that of the variable that holds it."""
        typed = holder or cursor
        span, kind, anchor = self._places.span(cursor), self._types.of(typed), self._places.anchor(cursor)
        is_table = span.end - span.start > _LONGEST_PLAIN_TABLE and self._places.sites_in(cursor)[1] <= 1
        values = () if is_table and kind.pointee and kind.pointee.is_number else self._parts(cursor)
        members, runs = lists.deal_out(typed, values, self._types)
        texts = [self._places.text(each) for each in (children(cursor) if values else ())]
        if named := lists.designated_members(typed, texts, self._types):
            members, runs = named, ()
        kind = UNKNOWN if kind.name == "void" else kind
        return self._list_at(
            anchor, InitList(span, anchor[1], self._context, kind, values, "", members, runs)
        )
