"""One walk over the project's own code, which turns cursors into nodes.

Walking every cursor from Python costs as much as the parse. So the walk enters all of a device function,
and of other code only the declarations and statements that hold a site.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from astport.frontend import launches, lists
from astport.frontend.declarations import (
    FUNCTIONS,
    RECORDS,
    SPACES,
    TEMPLATES,
    VARIABLES,
    Declarations,
    is_specialisation,
    unversioned,
)
from astport.frontend.libclang import (
    NAMESPACES,
    SPELLED,
    WRITTEN,
    Cursor,
    Kind,
    children,
    evaluate,
    extent_of,
    ids,
    lib,
    operator_symbol,
    overloads,
    referenced,
    spelling,
    variable_initialiser,
)
from astport.frontend.places import Anchor, Places, word_at
from astport.frontend.requests import UnitRequest, Watch
from astport.model import Span
from astport.tree.nodes import (
    Asm,
    Block,
    Branch,
    Call,
    Context,
    Conversion,
    Entity,
    Function,
    InitList,
    Launch,
    Literal,
    Loop,
    N,
    NameUse,
    Node,
    OperatorCall,
    Return,
    Role,
    Variable,
)
from astport.tree.types import UNKNOWN, TypeKind

_CONFIGURATION_CALLS = ("__cudaPushCallConfiguration", "cudaConfigureCall")
_OPERATOR = re.compile(r"operator(\W+)")
_EXPLICIT_SPECIALISATION = re.compile(rb"template\s*<\s*>")
_FOLD = re.compile(rb"\s*([-+*/%&|^]+)\s*\.\.\.\s*\1\s*")  # libclang does not expose a fold expression
_WORDS = re.compile(rb"\w+")
_LONGEST_PLAIN_TABLE = 1000  # bytes; the numbers of a longer one get no nodes
_DECLARATIONS = frozenset(kind.value for kind in Kind if kind.is_declaration())
_NAMELESS = ids(
    Kind.CONSTRUCTOR, Kind.DESTRUCTOR, Kind.USING_DECLARATION, Kind.USING_DIRECTIVE, Kind.FRIEND_DECL,
    Kind.CXX_ACCESS_SPEC_DECL, Kind.LINKAGE_SPEC, Kind.UNEXPOSED_DECL, Kind.STATIC_ASSERT,
)  # fmt: skip
_CASTS = {
    Kind.CSTYLE_CAST_EXPR.value: "",
    Kind.CXX_FUNCTIONAL_CAST_EXPR.value: "",
    Kind.CXX_STATIC_CAST_EXPR.value: "static_cast",
    Kind.CXX_REINTERPRET_CAST_EXPR.value: "reinterpret_cast",
    Kind.CXX_CONST_CAST_EXPR.value: "const_cast",
}
_NULLS = ids(Kind.GNU_NULL_EXPR, Kind.CXX_NULL_PTR_LITERAL_EXPR)
_NUMBERS = ids(
    Kind.INTEGER_LITERAL, Kind.FLOATING_LITERAL, Kind.CHARACTER_LITERAL, Kind.CXX_BOOL_LITERAL_EXPR
)
_REFERENCES = ids(
    Kind.TYPE_REF, Kind.TEMPLATE_REF, Kind.NAMESPACE_REF, Kind.MEMBER_REF, Kind.VARIABLE_REF,
    Kind.OVERLOADED_DECL_REF, Kind.MACRO_INSTANTIATION,
)  # fmt: skip
_OPERATORS = ids(
    Kind.BINARY_OPERATOR, Kind.COMPOUND_ASSIGNMENT_OPERATOR, Kind.UNARY_OPERATOR, Kind.CONDITIONAL_OPERATOR,
    Kind.ARRAY_SUBSCRIPT_EXPR,
)  # fmt: skip
_ATTRIBUTES = range(Kind.UNEXPOSED_ATTR.value, Kind.PREPROCESSING_DIRECTIVE.value)
_CALL, _LIST = Kind.CALL_EXPR.value, Kind.INIT_LIST_EXPR.value
_BODIES = ids(Kind.COMPOUND_STMT, Kind.CXX_TRY_STMT)
_OVERLOADS, _MEMBER = Kind.OVERLOADED_DECL_REF.value, Kind.MEMBER_REF_EXPR.value
_VALUES = ids(Kind.VAR_DECL, Kind.PARM_DECL)
_EXPANSION = Kind.MACRO_INSTANTIATION.value


class Walk:
    def __init__(self, declarations: Declarations, request: UnitRequest, watch: Watch) -> None:
        self.listed: defaultdict[str, list[Node]] = defaultdict(list)  # by the file that spells the anchor
        self.live: defaultdict[str, list[int]] = defaultdict(list)
        self.functions: list[Function] = []
        self._declarations, self._types = declarations, declarations.types
        self._places = Places(declarations)
        self._request, self._watch = request, watch
        self._context = Context()
        self._enters_all = False
        self._callees: dict[Node, tuple[Anchor, Cursor]] = {}
        self._deferred: defaultdict[str, list[tuple[Cursor, Context]]] = defaultdict(list)  # by name
        self._called: set[str] = set()
        self._statement: Cursor = None
        self._caller: Cursor = declarations.unit.cursor
        groups: Iterable[tuple[Iterable[int], Callable[[Cursor], Node | None]]] = (
            (_DECLARATIONS, self._other_declaration),
            (NAMESPACES | RECORDS | TEMPLATES, self._scope),
            (FUNCTIONS | ids(Kind.LAMBDA_EXPR), self._function),
            (VARIABLES | ids(Kind.UNEXPOSED_DECL), self._variable),
            (_REFERENCES | ids(Kind.MACRO_DEFINITION), self._reference),
            (_NUMBERS | _NULLS | ids(Kind.STRING_LITERAL), self._literal),
            (_OPERATORS, self._operator),
            (_CASTS, self._cast),
            (_ATTRIBUTES, lambda cursor: None),
            (ids(Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR, Kind.DECL_STMT), self._transparent),
            (ids(Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR), self._name),
            (ids(Kind.COMPOUND_STMT, Kind.CASE_STMT, Kind.DEFAULT_STMT, Kind.LABEL_STMT), self._block),
            (ids(Kind.IF_STMT, Kind.SWITCH_STMT), self._branch),
            (ids(Kind.FOR_STMT, Kind.CXX_FOR_RANGE_STMT, Kind.WHILE_STMT, Kind.DO_STMT), self._loop),
            ([_CALL], self._call),
            ([_LIST], self._list),
            (ids(Kind.RETURN_STMT), lambda cursor: self._make(Return, cursor, self._parts(cursor))),
            (ids(Kind.ASM_STMT), self._asm),
        )
        self._builders = {kind: builder for kinds, builder in groups for kind in kinds}

    def run(self) -> None:
        self._scope(self._declarations.unit.cursor)
        while self._called:
            for cursor, context in self._deferred.pop(self._called.pop(), ()):
                self._context = context
                self._places.enter(cursor)
                self._node(cursor)
        self._builders.clear()  # so that no cycle keeps the parse in memory

    def _node(self, cursor: Cursor) -> Node | None:
        return self._builders.get(cursor._kind_id, self._other)(cursor)

    def _nodes(self, cursors: Iterable[Cursor]) -> tuple[Node, ...]:
        return tuple(filter(None, map(self._node, cursors)))

    def _parts(self, cursor: Cursor) -> tuple[Node, ...]:
        return self._nodes(children(cursor))

    def _make(self, kind: type[N], cursor: Cursor, parts: tuple[Node, ...], **fields: Any) -> N:
        span = self._places.span(cursor)
        return kind(span, span.start, self._context, self._types.of(cursor), parts, **fields)

    def _list_at(self, anchor: Anchor, node: N) -> N:
        if file := anchor[0]:
            self.listed[file.path].append(node)
        return node

    def _other(self, cursor: Cursor) -> Node:
        return self._make(Block, cursor, self._parts(cursor))

    def _transparent(self, cursor: Cursor) -> Node | None:
        """A default argument has no text, and gets no node."""
        cursors = children(cursor)
        parts = (self._node(cursors[0]),) if len(cursors) == 1 else self._nodes(cursors)
        if len(parts) == 1 and parts[0]:
            return parts[0]
        nodes, text = tuple(filter(None, parts)), self._places.file.text
        if len(nodes) > 1 and (fold := _FOLD.fullmatch(text, nodes[-2].span.end, nodes[-1].span.start)):
            return self._operation(cursor, fold[1].decode(), nodes[-2:], None)
        return self._make(Block, cursor, nodes) if nodes or any(extent_of(cursor)) else None

    def _scope(self, cursor: Cursor) -> None:
        outer = inner = self._context
        enters_all = self._enters_all
        if cursor._kind_id in TEMPLATES:
            inner = outer._replace(is_template=True)
        elif cursor._kind_id == Kind.NAMESPACE.value:
            inner = outer._replace(namespace=self._declarations.describe(cursor).name.removesuffix("::"))
        self._declared(cursor)
        for child in children(cursor):
            if self._places.enter(child):
                path = self._places.file.path
                self._context = inner if inner.path == path else (inner := inner._replace(path=path))
                self._enters_all = self._context.on_device or path in self._request.walked_whole
                if child._kind_id in FUNCTIONS and not is_specialisation(child) and self._is_put_off(child):
                    continue
                if self._is_entered(child) or self._is_for_watched_types(child):
                    self._node(child)
        self._context, self._enters_all = outer, enters_all

    def _is_put_off(self, function: Cursor) -> bool:
        """Whether a function can do without a node, at least until this unit's device code calls it."""
        is_definition = lib.clang_isCursorDefinition(function)
        if is_definition and self._context.path not in self._request.repeated:
            return False
        start, sites = self._places.sites_in(function)
        self.live[self._context.path].append(start)
        if not (sites and is_definition):
            return not sites
        # Another unit walks this definition. It may still collide with an overload in this unit.
        parts = children(function)
        if any(each._kind_id == Kind.PARM_DECL.value and self._places.sites_in(each)[1] for each in parts):
            return False
        self._declared(function)
        if any(each._kind_id in SPACES for each in parts):
            self._deferred[spelling(function)].append((function, self._context))
        return True

    def _is_entered(self, cursor: Cursor) -> bool:
        if self._enters_all and self._context.on_device:
            return True
        start, sites = self._places.sites_in(cursor)
        if cursor._kind_id == _EXPANSION:
            return sites > 0
        self.live[self._context.path].append(start)
        return sites > 0 or self._enters_all

    def _is_for_watched_types(self, cursor: Cursor) -> bool:
        """Whether this instantiates a template for a type that passes care about."""
        if cursor._kind_id not in FUNCTIONS or not is_specialisation(cursor):
            return False
        arguments = map(cursor.get_template_argument_type, range(cursor.get_num_template_arguments()))
        kinds = [
            self._types.of(cursor),
            self._types.of(cursor.semantic_parent),
            *map(self._types.describe, arguments),
        ]
        return any(part.name in self._watch.types for kind in kinds for part in kind.parts())

    def _statement_node(self, cursor: Cursor) -> Node:
        self._statement = cursor
        node = self._node(cursor) if self._is_entered(cursor) else None
        return node or Block(Span(0, 0), 0, self._context)

    def _block(self, cursor: Cursor) -> Node:
        statements = (
            each for each in map(self._statement_node, children(cursor)) if each.span.end or each.children
        )
        return self._make(Block, cursor, tuple(statements))

    def _branch(self, cursor: Cursor) -> Node:
        cursors = children(cursor)
        parts = tuple(map(self._statement_node, cursors))
        start = next((at for at, each in enumerate(cursors) if lib.clang_isExpression(each.kind)), 0)
        name = "if" if cursor._kind_id == Kind.IF_STMT.value else "switch"
        branch = self._make(Branch, cursor, parts[start:], name=name)
        return self._make(Block, cursor, (*parts[:start], branch)) if start else branch

    def _loop(self, cursor: Cursor) -> Node:
        """libclang leaves out the clauses that are missing, so the condition is known by its type."""
        cursors = children(cursor)
        parts = tuple(map(self._statement_node, cursors))
        body = parts[0 if cursor._kind_id == Kind.DO_STMT.value else -1]
        clauses = [
            (part, self._types.of(each))
            for part, each in zip(parts, cursors, strict=True)
            if part is not body
        ]
        is_for = cursor._kind_id in ids(Kind.FOR_STMT, Kind.CXX_FOR_RANGE_STMT)
        tests = [
            part
            for part, kind in clauses
            if not is_for or (kind.name == "bool" and not isinstance(part, Variable))
        ]
        condition = (
            clauses[1][0]
            if len(clauses) == 3 or (len(clauses) == 2 and not tests)
            else next(iter(tests), None)
        )
        start = clauses[0][0] if clauses and clauses[0][0] is not condition else None
        return self._make(Loop, cursor, parts, start=start, condition=condition, body=body)

    def _declared(self, cursor: Cursor) -> None:
        if cursor._kind_id in _DECLARATIONS and cursor._kind_id not in _NAMELESS:
            self._mention(cursor, cursor, Role.DECLARED)

    def _other_declaration(self, cursor: Cursor) -> None:
        self._declared(cursor)
        self._parts(cursor)

    def _reference(self, cursor: Cursor) -> None:
        if cursor._kind_id == _OVERLOADS:
            watched = filter(self._declarations.is_watched, overloads(cursor))
            described = ((self._declarations.describe(each), each) for each in watched)
            for candidate in {(each.name, each.origin): one for each, one in described}.values():
                self._mention(cursor, candidate, Role.USE)
        elif cursor._kind_id == Kind.MACRO_DEFINITION.value:
            self._mention(cursor, cursor, Role.DECLARED)
        elif (target := referenced(cursor)).data[0] and (
            # A precompiled header's macros leave no record, so only the project's own count.
            cursor._kind_id != _EXPANSION or self._places.anchor(target)[0]
        ):
            self._mention(cursor, target, Role.USE)

    def _mention(self, cursor: Cursor, target: Cursor, role: Role) -> None:
        """Lists a watched name that is no operand."""
        if self._declarations.is_watched(target):
            declaration = self._declarations.describe(target)
            anchor, name = self._spelling(cursor, declaration.name)
            span = Span(anchor[1], anchor[1])
            self._list_at(
                anchor, NameUse(span, anchor[1], self._context, UNKNOWN, (), name, declaration, role)
            )

    def _spelling(self, cursor: Cursor, name: str) -> tuple[Anchor, str]:
        """Where the project spells a name, and the name as it is spelled."""
        anchor = self._places.anchor(cursor)
        if anchor[0] is None and (plain := unversioned(name)) != name:
            written = self._places.anchor(cursor, WRITTEN)
            return written if word_at(written) == plain.encode() else anchor, plain
        return anchor, name

    def _name(self, cursor: Cursor) -> Node:
        target, span = referenced(cursor), self._places.span(cursor)
        if target._kind_id in _VALUES and not self._declarations.is_watched(target):
            declaration = self._declarations.describe(target)
            if not declaration.is_global and cursor._kind_id != _MEMBER:  # most names are plain locals
                kind = declaration.type.value
                return NameUse(span, span.start, self._context, kind, (), declaration.name, declaration)
        cursors = children(cursor)
        parts = self._nodes(cursors) if cursors else ()
        role = Role.MEMBER if cursor._kind_id == _MEMBER and parts else Role.USE
        is_resolved, kind = target._kind_id in _DECLARATIONS, self._types.of(cursor)
        sets = [each for each in (*cursors, target) if each._kind_id == _OVERLOADS]
        if not is_resolved and sets and (candidates := overloads(sets[0])):
            origins = (self._declarations.describe(each).origin for each in candidates)
            cursor, target = sets[0], min(zip(origins, candidates, strict=True), key=lambda pair: pair[0])[1]
        elif not is_resolved:
            # A member of a dependent type has no declaration, and libclang does not tell its name.
            words = _WORDS.findall(self._places.file.text[span.start : span.end].partition(b"<")[0])
            name = words[-1].decode("latin-1") if words else ""
            self._called.add(name)
            return NameUse(span, span.end - len(name), self._context, kind, parts, name, None, role)
        declaration = self._declarations.describe(target)
        anchor, name = self._spelling(cursor, declaration.name)
        node = NameUse(span, anchor[1], self._context, kind, parts[:1], name, declaration, role)
        if declaration.entity is Entity.FUNCTION:
            self._callees[node] = anchor, cursor
            self._called.add(node.word)
        return self._list_at(anchor, node) if is_resolved and self._declarations.is_watched(target) else node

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
        node = OperatorCall(span, operands[0].span.end, self._context, kind, operands, symbol, declaration)
        return self._list_at((self._places.file, 0), node) if symbol.encode() in self._watch.names else node

    def _cast(self, cursor: Cursor) -> Node:
        parts = self._parts(cursor)
        if (
            parts
            and cursor._kind_id == Kind.CXX_FUNCTIONAL_CAST_EXPR.value
            and isinstance(parts[-1], InitList)
        ):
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
        if len(cursors) > 1 and cursors[1]._kind_id == _CALL and cursors[1].spelling in _CONFIGURATION_CALLS:
            return self._launch(cursor, cursors)
        parts = self._nodes(cursors)
        if target._kind_id == Kind.CONVERSION_FUNCTION.value and parts and parts[0].children:
            return self._converted(cursor, parts[0].children[0], cursor)
        if target._kind_id == Kind.CONSTRUCTOR.value or not parts:
            is_watched = self._types.of(cursor).name in self._watch.types
            if len(parts) == 1 and (is_watched or not parts[0].type.is_number):
                return self._converted(cursor, parts[0], lib.clang_Cursor_getArgument(cursor, 0))
            declaration = self._declarations.describe(target) if parts else None
            return self._make(
                Call, cursor, (Block(Span(0, 0), 0, self._context), *parts), declaration=declaration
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
            return self._make(Call, cursor, parts, name=callee.name if isinstance(callee, NameUse) else "")
        anchor, named = self._callees[callee]
        is_watched = callee.word.encode() in self._watch.names
        # Through a macro that is only another name for the callee, the arguments stand at the macro's use.
        if is_watched and word_at(written := self._places.anchor(named, WRITTEN)) in self._request.aliases:
            anchor = written
        span, kind = self._places.span(cursor), self._types.of(cursor)
        node = Call(span, anchor[1], self._context, kind, parts, callee.name, callee.declaration)
        return self._list_at(anchor, node) if is_watched else node

    def _launch(self, cursor: Cursor, cursors: list[Cursor]) -> Node:
        is_statement = self._statement is not None and extent_of(self._statement) == extent_of(cursor)
        kernel = self._node(cursors[0]) or self._make(Block, cursor, ())
        # Each value's own type matters, and not the `dim3` that it is converted to.
        values = self._nodes(children(cursors[1])[1:])
        configuration, arguments = map(launches.as_written, (values, self._nodes(cursors[2:])))
        anchor = self._places.anchor(cursors[1])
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

    def _list(self, cursor: Cursor, holder: Cursor = None) -> Node:
        """In a template a list has no type of its own, so it takes that of the variable that holds it."""
        typed = holder or cursor
        span, kind, anchor = self._places.span(cursor), self._types.of(typed), self._places.anchor(cursor)
        is_table = span.end - span.start > _LONGEST_PLAIN_TABLE and self._places.sites_in(cursor)[1] <= 1
        values = () if is_table and kind.pointee and kind.pointee.is_number else self._parts(cursor)
        members, runs = lists.deal_out(typed, values, self._types)
        kind = UNKNOWN if kind.name == "void" else kind
        return self._list_at(
            anchor, InitList(span, anchor[1], self._context, kind, values, "", members, runs)
        )

    def _asm(self, cursor: Cursor) -> Node:
        span, anchor = self._places.span(cursor), self._places.anchor(cursor)
        text = anchor[0].text[anchor[1] : anchor[0].text.find(b")", anchor[1])] if anchor[0] else b""
        return self._list_at(
            anchor, Asm(span, anchor[1], self._context, UNKNOWN, self._parts(cursor), "", text)
        )

    def _variable(self, cursor: Cursor) -> Node | None:
        declaration = self._declarations.describe(cursor)
        is_binding = declaration.name.endswith("]")
        if cursor._kind_id == Kind.UNEXPOSED_DECL.value and not is_binding:
            self._other_declaration(cursor)
            return None
        self._declared(cursor)
        cursors = children(cursor)
        is_listed = bool(cursors) and cursors[-1]._kind_id == _LIST
        parts = (
            (*self._nodes(cursors[:-1]), self._list(cursors[-1], cursor))
            if is_listed
            else self._nodes(cursors)
        )
        # The other parts are array bounds and template arguments.
        is_field = cursor._kind_id == Kind.FIELD_DECL.value and declaration.type.kind is not TypeKind.ARRAY
        value = parts[-1:] if is_listed or is_field or variable_initialiser(cursor).data[1] else ()
        anchor = self._places.anchor(cursor)
        span, kind = self._places.span(cursor), declaration.type
        node = Variable(
            span, anchor[1], self._context, kind, value, declaration.name, declaration, is_binding=is_binding
        )
        return node if cursor._kind_id == Kind.PARM_DECL.value else self._list_at(anchor, node)

    def _function(self, cursor: Cursor) -> Node:
        cursors, span = children(cursor), self._places.span(cursor)
        is_lambda = cursor._kind_id == Kind.LAMBDA_EXPR.value
        outer = self._context, self._enters_all, self._caller
        self._declared(cursor)
        self._context = context = self._context_of(cursor, cursors, span)
        if not is_lambda:
            self._caller = cursor
        if context.is_instantiation:
            self._enters_all = self._enters_all if is_lambda else self._is_for_watched_types(cursor)
        else:
            self._enters_all = self._enters_all or context.on_device
        parameters, parts, body, member = list[Variable](), list[Node](), None, None
        for child in cursors:
            # A capture with an initialiser declares its variable in the lambda.
            is_declared = child._kind_id == Kind.VARIABLE_REF.value and span.holds(
                self._places.anchor(referenced(child))[1]
            )
            node = self._node(referenced(child) if is_declared else child)
            if child._kind_id in _BODIES:
                body = node
            elif isinstance(node, Variable) and child._kind_id == Kind.PARM_DECL.value:
                parameters.append(node)
            elif node and member:
                whole = Span(self._places.span(member).start, node.span.end)
                parts.append(
                    Variable(whole, whole.start, context, self._types.of(member), (node,), member.spelling)
                )
            elif node and (is_declared or lib.clang_isExpression(child.kind)):
                parts.append(node)  # a base's initialiser, or a capture's
            member = child if child._kind_id == Kind.MEMBER_REF.value else None
        if body and not (self._enters_all or context.on_device):
            body = Block(body.span, body.at, context)  # its sites are listed, and nothing reads the rest
        self._context, self._enters_all, self._caller = outer

        declaration = None if is_lambda else self._declarations.describe(cursor)
        declared = (each for each in cursors if each._kind_id == Kind.TYPE_REF.value)
        result = declaration.type.inner if declaration else next(map(self._types.of, declared), None)
        anchor = self._places.anchor(cursor, SPELLED)
        anchor = anchor if anchor[0] else self._places.anchor(cursor, WRITTEN)
        function = Function(
            span,
            anchor[1],
            context,
            result or UNKNOWN,
            (*parameters, *parts, *filter(None, [body])),
            declaration.name if declaration else "",
            declaration,
            parameters=tuple(parameters),
            body=body,
            is_member=bool(declaration and not declaration.is_global),
            is_first=not is_lambda
            and cursor.canonical == cursor
            and cursor.lexical_parent._kind_id not in RECORDS | TEMPLATES,
        )
        self.functions.append(function)
        return self._list_at(anchor, function)

    def _context_of(self, function: Cursor, cursors: list[Cursor], span: Span) -> Context:
        outer, text = self._context, self._places.file.text
        if function._kind_id == Kind.LAMBDA_EXPR.value:
            # libclang does not show a lambda's attributes.
            head = _WORDS.findall(text, span.start, text.find(b"{", span.start))
            spaces = frozenset().union(*(self._request.spaces.get(word, ()) for word in head))
            types = (self._types.of(each) for each in cursors if each._kind_id == Kind.PARM_DECL.value)
            is_generic = any(each.is_dependent for each in types)
            return outer._replace(spaces=spaces or outer.spaces, is_template=outer.is_template or is_generic)
        is_instantiation = is_specialisation(function) and not _EXPLICIT_SPECIALISATION.match(
            text, span.start
        )
        is_template = is_instantiation or function._kind_id == Kind.FUNCTION_TEMPLATE.value
        return outer._replace(
            spaces=frozenset(SPACES[each._kind_id] for each in cursors if each._kind_id in SPACES),
            is_template=outer.is_template or is_template or function.semantic_parent._kind_id in TEMPLATES,
            is_instantiation=outer.is_instantiation or is_instantiation,
        )
