"""The token parser's grammar of variables, functions, records and aliases."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from astport.model import Span
from astport.text import is_string
from astport.tree.expressions import ExpressionParser
from astport.tree.nodes import (
    DEVICE,
    GLOBAL,
    HOST,
    Call,
    Declaration,
    Entity,
    Function,
    Node,
    Origin,
    Specialisation,
    Variable,
    constant,
)
from astport.tree.reader import ATTRIBUTES, BUILTINS, SPECIFIERS, TAGS, Name, qualified
from astport.tree.scopes import Scope
from astport.tree.types import UNKNOWN, Type, TypeKind, aliased, builtin, derived

_AFTER_A_DECLARATOR = frozenset((b"=", b";", b",", b"[", b"(", b"{", b":", b"asm", b"__asm__", *ATTRIBUTES))
_QUALIFIERS = frozenset(b"const volatile noexcept override final mutable throw requires try & &&".split())
_ENDS_A_HEAD = frozenset((b"{", b";", b"=", b":", b",", b")", b"]", b"}", b">", b""))
_STARTS_A_TYPE = BUILTINS | TAGS | SPECIFIERS | ATTRIBUTES | {b")", b"...", b"["}


@dataclass
class Head:
    """All that stands before a declarator."""

    first: int
    specifiers: dict[bytes, Span] = field(default_factory=dict)  # a macro also stands for those in it
    names: list[Name] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    type: Type | None = None  # of a record that is defined here
    type_start: int | None = None
    members: list[Node] = field(default_factory=list)

    @property
    def has_type(self) -> bool:
        return bool(self.names or self.keywords or self.type)


class DeclarationParser(ExpressionParser):
    in_function = skips_statements = False
    template: tuple[Variable, ...] | None = None  # the parameters that the next declaration has

    @contextmanager
    def scoped(self, scope: Scope | None = None) -> Iterator[None]:
        outer = self.scope, self.context, self.in_function
        inner = self.scope = scope or Scope(self.starts[self.at], self.scope.name)
        yield
        inner.end = self.starts[self.at]
        self.scope, self.context, self.in_function = outer

    def statements(self) -> list[Node]:
        """Reads all that the braces at the cursor hold."""
        closing, found = self.partner[self.at], []
        self.at += 1
        while self.at < closing:
            found.append(self.statement())
        self.at = min(closing + 1, self.size)
        return found

    def declaration(self) -> Node | None:
        """Reads a declaration up to its `;`. Returns None, with the cursor unmoved, if none is here."""
        first, template, self.template = self.at, self.template, None
        head = self._head(template)
        found: list[Node] = []
        name = self._name_in(head)
        while head.has_type or (name and self._is_special_function(head, name)):
            start, kind = self.at, self._base_type(head)
            if name is None:
                kind, name = self._declarator(kind)
            if name is None or self.words[self.at] not in _AFTER_A_DECLARATOR or self._is_call(head, name):
                self.at = start
                break
            if template == () and name.arguments:
                self._specialisation(name)
            if self.words[self.at] == b"(" and b"typedef" in head.specifiers:
                kind = Type(TypeKind.FUNCTION, "()", inner=kind)
                self.skip()
            elif self.words[self.at] == b"(" and self._is_function(head):
                return self._function(head, name, kind, template)
            found.append(self._variable(head, name, kind, is_first=not found))
            name = None
            if not self.accept(b","):
                break
        if not found and not head.type and not (head.specifiers and self.words[self.at] == b";"):
            self.at = first
            return None
        nodes = [*head.members, *found]
        return nodes[0] if len(nodes) == 1 else self.block(first, nodes)

    def _is_call(self, head: Head, name: Name) -> bool:
        """Whether a seeming declaration is `ok && cudaFree(p)`, or a macro and then a call."""
        if self.words[self.at] != b"(" or self.words[name.last] not in self.known.watched:
            return False
        is_local = not (self.scope.is_namespace or self.scope.is_record)
        is_typed = head.keywords or head.type or head.specifiers or any(map(self.known_type, head.names))
        return is_local and not is_typed and self.words[self.partner[self.at] + 1] != b"{"

    def _head(self, template: tuple[Variable, ...] | None = None) -> Head:
        words, macros = self.words, self.known.macros
        while words[self.at : self.at + 2] == [b"[", b"["]:
            self.skip()
        head = Head(self.at)
        while True:
            first, word = self.at, words[self.at]
            hidden = macros.specifiers(word, SPECIFIERS | ATTRIBUTES) if word in macros.by_name else None
            if word in SPECIFIERS or word in ATTRIBUTES or hidden is not None or self._is_attribute(head):
                self.at += 1
                is_called = word not in SPECIFIERS and (hidden is None or macros.takes_arguments(word))
                if (is_called and words[self.at] == b"(") or is_string(words[self.at]):
                    self.skip()
                head.specifiers |= dict.fromkeys((*(hidden or ()), word), self.span(first))
                if is_string(words[self.at - 1]):
                    head.first = self.at  # `extern "C"` must stay in front
                if word in (b"const", b"typename") and head.type_start is None:
                    head.type_start = first
                continue
            if word in BUILTINS:
                head.keywords.append(word.decode())
                self.at += 1
            elif word in TAGS:
                self._record(head, template)
            elif word == b"~" or self.is_name(first):
                head.names.append(self.name())
                if word == b"decltype" and words[self.at] == b"(":
                    operand = self.bracketed()
                    call = (self.use(head.names[-1], None), operand)
                    head.members.append(
                        Call(self.span(first), self.starts[first], self.context, UNKNOWN, call, "decltype")
                    )
            else:
                return head
            head.type_start = first if head.type_start is None else head.type_start

    def _is_attribute(self, head: Head) -> bool:
        """Whether this is a macro with arguments among the specifiers, as in `void BOUNDS(256) kernel()`."""
        if not (head.has_type or head.specifiers) or self.words[self.at + 1] != b"(" or self.in_function:
            return False
        after = min(self.partner[self.at + 1] + 1, self.size)
        follows = self.words[after] in BUILTINS or (
            self.is_name(after) and self.words[after + 1] not in _ENDS_A_HEAD
        )
        is_name = self.is_name(self.at) and self.words[self.at] not in (b"decltype", b"operator")
        return is_name and follows and self.words[after] not in _QUALIFIERS

    def _name_in(self, head: Head) -> Name | None:
        """Takes the declared name from the end of a head, unless a `*` or a bracket leads to it."""
        word, following = self.words[self.at : self.at + 2]
        # A calling convention or a class may come before the `*`.
        is_pointer = word == b"(" and self.words[self.partner[self.at] - 2] == b"*"
        is_pointer = is_pointer and (b"typedef" in head.specifiers or not self.in_function)
        is_nested = (
            word == b"(" and (following in (b"*", b"&") or is_pointer) and self._is_nested_declarator()
        )
        if not head.names or word in (b"*", b"&", b"&&", b"...") or is_nested:
            return None
        return head.names.pop()

    def _is_nested_declarator(self) -> bool:
        return self.words[self.partner[self.at] + 1] in (b"(", b"[")

    def _is_special_function(self, head: Head, name: Name) -> bool:
        """Whether a name with no type before it is a constructor, a conversion or a macro with a body."""
        if self.words[self.at] != b"(" or self.in_function:
            return False
        is_member = self.scope.is_record and name.word.lstrip("~") == self.scope.name.rpartition(":")[2]
        has_body = self.words[self.partner[self.at] + 1] in (b"{", b":")
        return is_member or has_body or bool(head.specifiers) or self.words[name.last] == b"operator"

    def _base_type(self, head: Head) -> Type:
        """Of several names, all but the type are macros that this file cannot see."""
        if head.keywords:
            return qualified(builtin(*head.keywords), head.specifiers)
        known = next(filter(None, map(self.known_type, head.names)), None)
        kind = head.type or known or (self.named_type(head.names[-1]) if head.names else UNKNOWN)
        return qualified(kind, head.specifiers)

    def _declarator(self, kind: Type) -> tuple[Type, Name | None]:
        """Reads `* const name`, `(*name)(int)` or `[x, y]`, up to any array bounds."""
        kind = self.indirections(kind)
        self.accept(b"...")
        first = self.at
        if self.words[first] == b"[" and kind.value.kind is TypeKind.UNKNOWN:
            self.skip()
            return kind, Name("[]", first, first, self.at)
        if self.words[first] == b"(" and self._is_nested_declarator():
            last = self.partner[first] - 1
            self.skip()
            is_function = self.words[self.at] == b"("
            inner = (
                Type(TypeKind.FUNCTION, "()", inner=kind) if is_function else derived(TypeKind.ARRAY, kind)
            )
            self.skip()
            name = Name(self.words[last].decode("latin-1"), last, last, last + 1)
            return derived(TypeKind.POINTER, inner), name if self.is_name(last) else None
        while (
            self.is_name(self.at)
            and self.is_name(self.at + 1)
            and b"::" not in self.words[self.at : self.at + 2]
        ):
            self.at += 1  # a macro such as RESTRICT
        return kind, self.name() if self.is_name(self.at) else None

    def _is_function(self, head: Head) -> bool:
        """`T name(...)` may also initialise a variable."""
        first, after = self.at + 1, self.words[self.partner[self.at] + 1]
        if self.in_function or after == b"{" or not head.has_type:
            return after == b"{" or not head.has_type
        if not self.is_name(first):
            return self.words[first] in _STARTS_A_TYPE
        declaration = self.scopes.lookup(self.words[first].decode("latin-1"), self.starts[first])
        is_value = declaration and declaration.entity in (Entity.VARIABLE, Entity.ENUMERATOR)
        return not is_value and self.words[first] not in (b"true", b"false", b"nullptr", b"NULL")

    def _variable(self, head: Head, name: Name, kind: Type, *, is_first: bool = True) -> Variable:
        bounds = []
        while self.words[self.at] == b"[":
            bounds.append(constant(self.bracketed()) or 0)
        for bound in reversed(bounds):
            kind = derived(TypeKind.ARRAY, kind, bound)
        while self.words[self.at] in ATTRIBUTES or self.words[self.at] in (b"asm", b"__asm__"):
            head.specifiers[self.words[self.at].strip(b"_")] = self.span(self.at, self.at + 1)
            self.at += 1
            self.skip()
        value = self._initialiser(kind)
        if value and kind.value.kind is TypeKind.UNKNOWN and "auto" in head.keywords:
            kind = value.type._replace(is_const=kind.is_const)
        if b"typedef" in head.specifiers:
            declaration = self.declare(name, Entity.TYPE, aliased(name.text, kind))
        else:
            at, scope = self.starts[name.last], self.scope
            known = constant(value) if value and kind.is_const else None
            declaration = Declaration(
                scope.qualify(name.text), Entity.VARIABLE, Origin.PROJECT, at, scope.is_namespace,
                kind, known, is_shared=b"__shared__" in head.specifiers,
            )  # fmt: skip
            if name.text:
                self.scopes.declare(name.word, declaration, scope)
        variable = Variable(
            self.span(head.first),
            declaration.at,
            self.context,
            kind,
            (value,) if value else (),
            name.text,
            declaration,
            head.specifiers,
            self.starts[head.first],
            self.span(name.first, name.stop),
            is_binding=name.text == "[]",
            type_start=self.starts[head.first if head.type_start is None else head.type_start],
            is_alone=is_first and self.words[self.at] != b",",
        )
        return self.listed(variable)

    def _initialiser(self, kind: Type) -> Node | None:
        if self.accept(b":"):  # a range, or a bit-field's width
            return self.block(self.at, [self.expression()])
        is_assigned = self.accept(b"=")
        if self.words[self.at] == b"{":
            return self.braces(kind)
        return self.expression() if is_assigned else self.bracketed() if self.words[self.at] == b"(" else None

    def parameters(self, closing: int) -> tuple[Variable, ...]:
        """Reads a function's parameters, or a template's, whose opening bracket is at the cursor."""
        found = list[Variable]()
        is_template = self.words[self.at] == b"<"
        if is_template:
            self.words[closing] = b">>>"  # so that no default argument reads it as an operator
        self.at += 1
        while self.at < closing:
            if (
                is_template
                and self.words[self.at] in (b"typename", b"class")
                and self.words[self.at + 2] not in (b"::", b"<")
            ):
                found.append(self._type_parameter(len(found)))
            else:
                head = self._head()
                name = self._name_in(head) if len(head.names) > 1 or head.keywords or head.type else None
                kind = self._base_type(head)
                if name is None:
                    kind, name = self._declarator(kind)
                if kind.name != "void":
                    found.append(self._variable(head, name or Name("", self.at, self.at, self.at), kind))
            while self.at < closing and not self.accept(b","):
                self.skip()
        self.at = min(closing + 1, self.size)
        return tuple(found)

    def _type_parameter(self, position: int) -> Variable:
        first = self.at
        self.at += 1
        self.accept(b"...")
        kind = Type(TypeKind.PARAMETER, f"${position}", size=position)
        if self.is_name(self.at):
            name = self.name()
            self.declare(name, Entity.TYPE, kind := kind._replace(spelling=name.text))
        if self.accept(b"="):
            self.type_id()
        return Variable(self.span(first), self.starts[first], self.context, kind)

    def lambda_(self) -> Node:
        first = self.at
        self.syntax.roots += (
            each for each in self.items()[0] if each.name == "=" and each.span.start != each.at
        )
        head = self._head()
        head.first, head.specifiers[b"captures"] = first, self.span(first, self.partner[first] + 1)
        if self.words[self.at] not in (b"(", b"{"):
            return self.block(first, [])
        return self._function(head, Name("", first, first, first), UNKNOWN, None)

    def _function(self, head: Head, name: Name, result: Type, template: tuple[Variable, ...] | None) -> Node:
        words, outer = self.words, self.scope
        owner = name.text.rpartition("::")[0].rpartition(":")[2]
        with self.scoped(Scope(self.starts[self.at], outer.qualify(name.text))):
            for word, member in self.scopes.members.get(owner, {}).items():
                self.scopes.declare(word, member, self.scope)
            spaces = frozenset(each for each in (HOST, DEVICE, GLOBAL) if each.encode() in head.specifiers)
            self.context = self.context._replace(
                spaces=spaces if name.text else spaces or self.context.spaces
            )
            parameters = self.parameters(self.partner[self.at]) if words[self.at] == b"(" else ()
            if any(each.type.value == UNKNOWN for each in parameters):
                self.context = self.context._replace(is_template=True)
            context, qualifiers = self.context, []
            while words[self.at] not in _ENDS_A_HEAD:
                if self.accept(b"->"):
                    self.syntax.result_types.add(self.starts[self.at])
                    result = self.type_id() or result
                else:
                    qualifiers.append(words[self.at])
                    self.skip()
            self.in_function = True
            parts = list(self._member_initialisers()) if self.accept(b":") else []
            body = self._body() if words[self.at] == b"{" else None
            while body is None and words[self.at] not in (b"", b"}", b")", b",") and not self.accept(b";"):
                self.skip()
        kind = Type(TypeKind.FUNCTION, "()", inner=result, arguments=tuple(each.type for each in parameters))
        is_friend = b"friend" in head.specifiers
        is_first = not is_friend and all(
            each.type != kind for each in self.scopes.visible(name.word, self.starts[name.last])
        )
        function = Function(
            self.span(head.first),
            self.starts[name.last],
            context,
            result,
            (*parameters, *parts, *([body] if body else [])),
            outer.qualify(name.text) if name.text else "",
            self.declare(name, Entity.FUNCTION, kind) if name.text else None,
            head.specifiers,
            self.starts[head.first],
            self.span(name.first, name.stop),
            parameters,
            body,
            is_member=(outer.is_record and not is_friend) or bool(owner and not self._is_namespace(owner)),
            is_first=is_first,
            template=template,
            qualifiers=tuple(qualifiers),
        )
        return self.listed(function)

    def _is_namespace(self, word: str) -> bool:
        declaration = self.scopes.lookup(word, self.starts[self.at])
        return declaration is not None and declaration.entity is Entity.NAMESPACE

    def _body(self) -> Node:
        first = self.at
        if self.known.skips_bodies:
            self.skip()
            return self.block(first, [])
        outer = self.skips_statements
        self.skips_statements = self.known.sites is not None and not self.context.spaces - {HOST}
        body = self.block(first, self.statements())
        self.skips_statements = outer
        return body

    def _member_initialisers(self) -> Iterator[Node]:
        while self.is_name(self.at):
            name = self.name()
            member = self.scopes.lookup(name.word, self.starts[name.last])
            kind = member.type if member and member.entity is Entity.VARIABLE else UNKNOWN
            value = self.braces(kind) if self.words[self.at] == b"{" else self.bracketed()
            yield Variable(
                self.span(name.first), self.starts[name.last], self.context, kind, (value,), name.text
            )
            self.accept(b"...")
            self.accept(b",")

    def _record(self, head: Head, template: tuple[Variable, ...] | None) -> None:
        """Reads `struct Name`, and its definition if one follows."""
        words, is_enum = self.words, self.words[self.at] == b"enum"
        self.at += 1
        is_scoped = is_enum and (self.accept(b"class") or self.accept(b"struct"))
        while words[self.at] in ATTRIBUTES or words[self.at] == b"[" or words[self.at + 1] == b"(":
            self.at += words[self.at] != b"["
            self.skip()
        start, name = self.at, None
        while self.is_name(self.at) and words[self.at] != b"final":
            name = self.name()  # the last one, since macros may come first
        self.accept(b"final")
        if words[self.at] == b":":
            while words[self.at] not in (b"{", b";", b")", b""):
                self.skip()
        is_initialised = name and name.first > start and words[self.partner.get(self.at, 0) - 1] not in b";{}"
        if words[self.at] != b"{" or is_initialised:
            self.at = start
            head.type = self.named_type(self.name()) if name else UNKNOWN
            return
        text = name.text if name else ""
        head.type = Type(TypeKind.ENUM if is_enum else TypeKind.RECORD, self.scope.qualify(text), text)
        if name:
            self.declare(name, Entity.TYPE, head.type)
            if template == () and name.arguments:
                self._specialisation(name)
        if is_enum and not is_scoped:
            head.members += self._enumerators(head.type)
            return
        with self.scoped(Scope(self.starts[self.at], head.type.name, is_record=True)):
            self.in_function = False
            head.members += self._enumerators(head.type) if is_enum else self.statements()

    def _enumerators(self, kind: Type) -> list[Node]:
        closing, values = self.partner[self.at], []
        self.at += 1
        while self.at < closing:
            if self.is_name(self.at):
                self.declare(self.name(in_expression=True), Entity.ENUMERATOR, kind)
            if self.accept(b"="):
                values.append(self.expression())
            while self.at < closing and not self.accept(b","):
                self.skip()
        self.at = min(closing + 1, self.size)
        return values

    def _specialisation(self, name: Name) -> None:
        kind = Type(TypeKind.OTHER, name.text, arguments=name.arguments)
        span, scoped = self.span(name.first, name.stop), self.scope.qualify(name.text)
        self.listed(Specialisation(span, self.starts[name.last], self.context, kind, name=scoped))
