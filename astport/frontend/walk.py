"""One walk over the project's own code, which turns statements and declarations into nodes."""

from __future__ import annotations

import re

from astport.frontend.declarations import (
    FUNCTIONS,
    RECORDS,
    TEMPLATES,
    VARIABLES,
    is_specialisation,
    spaces_among,
)
from astport.frontend.demands import size_of
from astport.frontend.entry import Entry
from astport.frontend.expressions import Expressions
from astport.frontend.handles import deduce_from, given_to_class, is_element
from astport.frontend.host_calls import has_host_destructor
from astport.frontend.libclang import (
    NAMESPACES,
    SPELLED,
    WRITTEN,
    Cursor,
    Id,
    Kind,
    children,
    ids,
    is_expression,
    referenced,
    variable_initialiser,
)
from astport.frontend.reader import DECLARATIONS, Builders
from astport.frontend.records import wide_records
from astport.model import Span
from astport.tree.nodes import Asm, Block, Branch, Context, Function, Loop, Node, Return, Variable
from astport.tree.types import UNKNOWN, TypeKind

_EXPLICIT_SPECIALISATION = re.compile(rb"template\s*<\s*>")
_WORDS = re.compile(rb"\w+")
_REFERENCES = ids(
    Kind.TYPE_REF, Kind.TEMPLATE_REF, Kind.NAMESPACE_REF, Kind.MEMBER_REF, Kind.VARIABLE_REF,
    Kind.OVERLOADED_DECL_REF, Kind.MACRO_INSTANTIATION,
)  # fmt: skip
_ATTRIBUTES = range(Id.UNEXPOSED_ATTR, Id.PREPROCESSING_DIRECTIVE)
_BODIES = ids(Kind.COMPOUND_STMT, Kind.CXX_TRY_STMT)
_CLASSES = RECORDS | TEMPLATES
_LIST = Id.INIT_LIST_EXPR


class Walk(Entry, Expressions):
    def run(self) -> None:
        groups: Builders = (
            (DECLARATIONS, self._other_declaration),
            (NAMESPACES | RECORDS | TEMPLATES, self._scope),
            (FUNCTIONS | ids(Kind.LAMBDA_EXPR), self._function),
            (VARIABLES | ids(Kind.UNEXPOSED_DECL), self._variable),
            (_REFERENCES | ids(Kind.MACRO_DEFINITION), self._reference),
            (_ATTRIBUTES, lambda cursor: None),
            (ids(Kind.COMPOUND_STMT, Kind.CASE_STMT, Kind.DEFAULT_STMT, Kind.LABEL_STMT), self._block),
            (ids(Kind.IF_STMT, Kind.SWITCH_STMT), self._branch),
            (ids(Kind.FOR_STMT, Kind.CXX_FOR_RANGE_STMT, Kind.WHILE_STMT, Kind.DO_STMT), self._loop),
            (ids(Kind.RETURN_STMT), lambda cursor: self._make(Return, cursor, self._parts(cursor))),
            (ids(Kind.ASM_STMT), self._asm),
            *self._expression_builders(),
        )
        self._builders = {kind: builder for kinds, builder in groups for kind in kinds}
        self._scope(self._declarations.unit.cursor)
        self._enter_called()
        for anchor, demand in self._demands.of_functions():
            self._list_at(anchor, demand)
        for anchor, record in wide_records(self._declarations) if self._request.walked_whole else ():
            self._list_at(anchor, record)
        self._builders.clear()  # so that no cycle keeps the parse in memory

    def _block(self, cursor: Cursor) -> Node:
        read = self._statement_node if self._repeats.meanings is None else self._repeated_statement
        statements = [each for each in map(read, children(cursor)) if each.span.end or each.children]
        return self._make(Block, cursor, tuple(statements))

    def _repeated_statement(self, cursor: Cursor) -> Node:
        return self._repeats.once(cursor, (id(self._context), self._enters_all), self._statement_node)

    def _branch(self, cursor: Cursor) -> Node:
        if cursor._kind_id == Id.SWITCH_STMT:
            self._repeats.declare(cursor)  # libclang does not show what it declares before its condition
        cursors = children(cursor)
        parts = tuple(map(self._statement_node, cursors))
        start = next((at for at, each in enumerate(cursors) if is_expression(each)), 0)
        name = "if" if cursor._kind_id == Id.IF_STMT else "switch"
        branch = self._make(Branch, cursor, parts[start:], name=name)
        return self._make(Block, cursor, (*parts[:start], branch)) if start else branch

    def _loop(self, cursor: Cursor) -> Node:
        """libclang leaves out the clauses that are missing, so the condition is known by its type."""
        cursors = children(cursor)
        parts = tuple(map(self._statement_node, cursors[:-1]))
        if self._request.walked_whole and cursor._kind_id == Id.CXX_FOR_RANGE_STMT and len(parts) > 1:
            deduce_from(parts[-1], cursors[-3], self._declarations)
            self._repeats.declare(cursors[-3])
        parts += (self._statement_node(cursors[-1]),)
        body = parts[0 if cursor._kind_id == Id.DO_STMT else -1]
        clauses = [
            (part, self._types.of(each))
            for part, each in zip(parts, cursors, strict=True)
            if part is not body
        ]
        is_for = cursor._kind_id in (Id.FOR_STMT, Id.CXX_FOR_RANGE_STMT)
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

    def _other_declaration(self, cursor: Cursor) -> None:
        self._declared(cursor)
        self._repeats.declare(cursor)
        self._list_asides(self._parts(cursor))

    def _asm(self, cursor: Cursor) -> Node:
        span, anchor = self._places.span(cursor), self._places.anchor(cursor)
        text = anchor[0].text[anchor[1] : anchor[0].text.find(b")", anchor[1])] if anchor[0] else b""
        return self._list_at(
            anchor, Asm(span, anchor[1], self._context, UNKNOWN, self._parts(cursor), "", text)
        )

    def _variable(self, cursor: Cursor) -> Node | None:
        declaration = self._declarations.describe(cursor)
        is_binding = declaration.name.endswith("]")
        if cursor._kind_id == Id.UNEXPOSED_DECL and not is_binding:
            self._other_declaration(cursor)
            return None
        self._declared(cursor)
        self._repeats.declare(cursor)
        if self._context.on_device:
            self._repeats.declared_bytes += size_of(cursor)
        if declaration.is_shared and not declaration.type.is_dependent:
            self.destroys_on_host |= has_host_destructor(cursor.type, self._declarations)
        cursors = children(cursor)
        is_listed = bool(cursors) and cursors[-1]._kind_id == _LIST
        parts = (
            (*self._nodes(cursors[:-1]), self._list(cursors[-1], cursor))
            if is_listed
            else self._nodes(cursors)
        )
        # The other parts are array bounds and template arguments.
        is_field = cursor._kind_id == Id.FIELD_DECL and declaration.type.kind is not TypeKind.ARRAY
        value = parts[-1:] if is_listed or is_field or variable_initialiser(cursor).statement else ()
        if self._request.walked_whole:
            self._list_asides(parts[: len(parts) - len(value)])
            self._list_handles(given_to_class(cursor, declaration.type, self._declarations))
            if value and is_element(value[0]):
                deduce_from(value[0], cursor, self._declarations)
            if self._declarations.describe(cursor) is not declaration:
                self._repeats.declare(cursor)
                self._repeats.spoil()
        anchor = self._places.anchor(cursor)
        span, kind = self._places.span(cursor), declaration.type
        node = Variable(
            span, anchor[1], self._context, kind, value, declaration.name, declaration, is_binding=is_binding
        )
        return node if cursor._kind_id == Id.PARM_DECL else self._list_at(anchor, node)

    def _function(self, cursor: Cursor) -> Node:
        cursors, span = children(cursor), self._places.span(cursor)
        context = self._declarations.values.kept(self._context_of(cursor, cursors, span))
        if not (context.is_instantiation and self._request.shares_nodes):
            return self._read_function(cursor, cursors, span, context)
        with self._repeats.inside(cursor):
            return self._read_function(cursor, cursors, span, context)

    def _read_function(self, cursor: Cursor, cursors: list[Cursor], span: Span, context: Context) -> Node:
        is_lambda = cursor._kind_id == Id.LAMBDA_EXPR
        outer = self._context, self._enters_all, self._caller
        self._declared(cursor)
        self._context, bytes_before = context, self._repeats.declared_bytes
        if not is_lambda:
            self._caller = cursor
        if context.is_instantiation:
            self._enters_all = self._enters_all if is_lambda else self._is_for_watched_types(cursor)
        else:
            self._enters_all = self._enters_all or context.on_device
        parameters, parts, body, member = list[Variable](), list[Node](), None, None
        for child in cursors:
            # A capture with an initialiser declares its variable in the lambda.
            is_declared = child._kind_id == Id.VARIABLE_REF and span.holds(
                self._places.anchor(referenced(child))[1]
            )
            node = self._node(referenced(child) if is_declared else child)
            if child._kind_id in _BODIES:
                body = node
                if context.on_device and not is_lambda:
                    size = self._repeats.declared_bytes - bytes_before
                    self._demands.note_function(cursor, child, context, size)
            elif isinstance(node, Variable) and child._kind_id == Id.PARM_DECL:
                parameters.append(node)
            elif node and member:
                whole = Span(self._places.span(member).start, node.span.end)
                parts.append(
                    Variable(whole, whole.start, context, self._types.of(member), (node,), member.spelling)
                )
            elif node and (is_declared or is_expression(child)):
                parts.append(node)  # a base's initialiser, or a capture's
            member = child if child._kind_id == Id.MEMBER_REF else None
        if body and not (self._enters_all or context.on_device):
            body = Block(body.span, body.at, context)  # its sites are listed, and nothing reads the rest
        self._context, self._enters_all, self._caller = outer

        declaration = None if is_lambda else self._declarations.describe(cursor)
        declared = (each for each in cursors if each._kind_id == Id.TYPE_REF)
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
            and cursor.lexical_parent._kind_id not in _CLASSES,
        )
        self.functions.append(function)
        return self._list_at(anchor, function)

    def _context_of(self, function: Cursor, cursors: list[Cursor], span: Span) -> Context:
        outer, text = self._context, self._places.file.text
        if function._kind_id == Id.LAMBDA_EXPR:
            # libclang does not show a lambda's attributes.
            head = _WORDS.findall(text, span.start, text.find(b"{", span.start))
            spaces = frozenset().union(*(self._request.spaces.get(word, ()) for word in head))
            types = (self._types.of(each) for each in cursors if each._kind_id == Id.PARM_DECL)
            is_generic = any(each.is_dependent for each in types)
            return outer._replace(spaces=spaces or outer.spaces, is_template=outer.is_template or is_generic)
        is_instantiation = is_specialisation(function) and not _EXPLICIT_SPECIALISATION.match(
            text, span.start
        )
        is_template = is_instantiation or function._kind_id == Id.FUNCTION_TEMPLATE
        return outer._replace(
            spaces=spaces_among(cursors),
            is_template=outer.is_template or is_template or function.semantic_parent._kind_id in TEMPLATES,
            is_instantiation=outer.is_instantiation or is_instantiation,
        )
