"""The token parser's grammar of expressions. It never fails: what it cannot read, it steps over."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from bisect import bisect_left

from astport.model import Span
from astport.text import is_string
from astport.text.conditions import integer_value
from astport.tree.nodes import (
    ASSIGNMENTS,
    COMPARISONS,
    Block,
    Call,
    Conversion,
    Declaration,
    Entity,
    InitList,
    Launch,
    Literal,
    NameUse,
    Node,
    OperatorCall,
    Origin,
    Role,
)
from astport.tree.reader import BUILTINS, Name, Reader
from astport.tree.types import BOOL, INT, UNKNOWN, Type, TypeKind, builtin, derived

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {
    **{symbol.encode(): 1 for symbol in (*ASSIGNMENTS, "?")},
    **{symbol.encode(): level for level, symbols in enumerate(_LEVELS, 2) for symbol in symbols.split()},
}
_PREFIXES = frozenset(b"- + ! ~ * & ++ -- # sizeof alignof new delete throw".split())
_CASTS = frozenset((b"static_cast", b"reinterpret_cast", b"const_cast", b"dynamic_cast"))
_CONSTANTS = {b"true": 1, b"false": 0, b"NULL": 0, b"nullptr": 0}
_NUMBER = re.compile(rb"\.?\d")
_LONGEST_TABLE = 400  # words; the numbers of a longer one get no nodes
_STRING = derived(TypeKind.POINTER, builtin("char")._replace(is_const=True))
_BUILT_IN_INDEXES = ("threadIdx", "blockIdx", "blockDim", "gridDim")


class ExpressionParser(Reader, ABC):
    @abstractmethod
    def statement(self) -> Node:
        """Reads one statement or declaration, and at least one word."""

    @abstractmethod
    def lambda_(self) -> Node: ...

    def block(self, first: int, children: list[Node]) -> Block:
        return Block(self.span(first), self.starts[first], self.context, children=tuple(children))

    def expression(self, floor: int = 1) -> Node:
        first, words = self.at, self.words
        left = self._unary()
        while (symbol := words[self.at]) in _PRECEDENCE:
            # The lexer splits `>>`, which may close two templates.
            is_shift = symbol in (b"<", b">") and words[self.at + 1] in (symbol, symbol + b"=")
            symbol += words[self.at + 1] if is_shift else b""
            level = _PRECEDENCE[symbol]
            if level < floor:
                break
            self.at += 1 + is_shift
            operands = [left, self.expression(level + 1 if level > 1 else 1)]
            if symbol == b"?" and self.accept(b":"):
                operands.append(self.expression())
            left = self._operator(first, symbol, *operands)
        return left

    def _operator(self, first: int, symbol: bytes, *operands: Node) -> Node:
        name = symbol.decode()
        kind = _result(name, [each.type.value for each in operands])
        node = OperatorCall(self.span(first), operands[0].span.end, self.context, kind, operands, name)
        return self.listed(node) if symbol in self.known.watched else node

    def _unary(self) -> Node:
        first, word = self.at, self.words[self.at]
        if word in _PREFIXES:
            self.at += 1
            operands = [self._unary()]
            if word == b"new" and self.words[self.at] == b"{":
                operands.append(self.braces(UNKNOWN))
            return self._operator(first, word, *operands)
        if word == b"(" and (cast := self._c_style_cast()):
            return cast
        node = self._primary()
        while True:
            word = self.words[self.at]
            if word == b"(":
                node = self._call(first, node)
            elif word == b"[":
                node = self._operator(first, b"[]", node, self.bracketed())
            elif word in (b".", b"->"):
                self.at += 1
                node = self._member(first, node)
            elif word in (b"++", b"--"):
                self.at += 1
                node = self._operator(first, word, node)
            elif word == b"<<<":
                node = self._launch(first, node)
            elif word == b"{" and node.name == "decltype":
                node = self.braces(UNKNOWN, first)
            else:
                return node

    def _c_style_cast(self) -> Node | None:
        first, closing = self.at, self.partner[self.at]
        after = self.words[closing + 1]
        precedes_operand = self.is_name(closing + 1) or after[:1].isdigit() or after in (*BUILTINS, b"{")
        if precedes_operand or after in _PREFIXES or after == b"(":
            self.at += 1
            is_one_name = self.is_name(self.at) and closing == first + 2
            is_known = not is_one_name or self.known_type(self.name())
            self.at = first + 1
            kind = self.type_id()
            if kind and self.at == closing and (is_known or precedes_operand):
                self.at += 1
                return self._conversion(first, "", kind, self.span(first + 1, closing), self._unary())
        self.at = first
        return None

    def _conversion(self, first: int, keyword: str, kind: Type, target: Span, operand: Node) -> Node:
        span, at = self.span(first), operand.span.start
        return self.listed(Conversion(span, at, self.context, kind, (operand,), keyword, True, target))

    def _primary(self) -> Node:
        first, word = self.at, self.words[self.at]
        if word in _CASTS and (closing := self.closing_angle(first + 1)) and closing > first + 1:
            self.at += 2
            kind = self.type_id() or UNKNOWN
            kind, self.at = kind if self.at == closing else UNKNOWN, closing + 1
            return self._conversion(
                first, word.decode(), kind, self.span(first + 2, closing), self.bracketed()
            )
        if word in _CONSTANTS or _NUMBER.match(word) or word.endswith((b'"', b"'")):
            return self._literal()
        if self.is_name(first):
            return self._name_or_construction()
        if word in BUILTINS or word == b"typename":
            return self._construction(first, self.type_id() or UNKNOWN)
        if word == b"(":
            return self.bracketed()
        if word == b"{":
            return self.braces(UNKNOWN)
        return self.lambda_() if word == b"[" else self.block(first, [])

    def _literal(self) -> Node:
        first, word = self.at, self.words[self.at]
        self.at += 1
        value: int | float | None = _CONSTANTS.get(word, integer_value(word))
        kind = BOOL if word in (b"true", b"false") else INT
        if is_string(word):
            kind = _STRING
            while is_string(self.words[self.at]) or self.is_name(self.at):  # a macro among the literals
                self.at += 1
        elif value is None and (digits := re.fullmatch(rb"(\d*\.?\d*(?:[eE][-+]?\d+)?)([fF]?)", word)):
            value, kind = float(digits[1]), builtin("float" if digits[2] else "double")
        elif word[:1].isdigit() and (suffix := word[len(word.rstrip(b"uUlL")) :].lower()):
            kind = builtin(*["long"] * suffix.count(b"l"), "unsigned" if b"u" in suffix else "int")
        return Literal(self.span(first), self.starts[first], self.context, kind, value=value)

    def _name_or_construction(self) -> Node:
        name = self.name(in_expression=True)
        word = self.words[self.at]
        if word in (b"(", b"{") and (kind := self.known_type(name)):
            return self._construction(name.first, kind)
        # At a statement's start it may be a macro before a block.
        is_inside = self.words[name.first - 1] not in (b"", b";", b"{", b"}")
        if word == b"{" and (is_inside or b";" not in self.words[self.at : self.partner[self.at]]):
            return self._construction(name.first, self.named_type(name))
        declaration = self.scopes.lookup(name.text, self.starts[name.last]) or self._macro(name)
        return self.use(name, declaration)

    def _macro(self, name: Name) -> Declaration | None:
        word = name.text.encode("latin-1")
        if word not in self.known.macros.by_name:
            return None
        value = self.known.macros.integer(word)
        return Declaration(
            name.text, Entity.MACRO, Origin.PROJECT, -1, True, UNKNOWN if value is None else INT, value
        )

    def use(self, name: Name, declaration: Declaration | None, *owner: Node) -> NameUse:
        kind = declaration.type.value if declaration and declaration.entity is not Entity.TYPE else UNKNOWN
        if owner and owner[0].name in _BUILT_IN_INDEXES:
            kind = builtin("unsigned")
        span, at, role = (
            self.span(name.first, name.stop),
            self.starts[name.last],
            Role.MEMBER if owner else Role.USE,
        )
        node = NameUse(span, at, self.context, kind, owner, name.text, declaration, role)
        return self.listed(node) if self.words[name.last] in self.known.watched else node

    def _member(self, first: int, owner: Node) -> Node:
        if not self.is_name(self.at) and self.words[self.at] not in (b"template", b"~"):
            return owner
        name = self.name(in_expression=True)
        record = owner.type.value.pointee or owner.type.value
        declaration = self.scopes.members.get(record.name.rpartition(":")[2], {}).get(name.text)
        if record.kind > TypeKind.PARAMETER:
            name = name._replace(text=f"{record.name}::{name.text}")
        return self.use(name._replace(first=first), declaration, owner)

    def _construction(self, first: int, kind: Type) -> Node:
        target = self.span(first)
        if self.words[self.at] == b"{":
            return self.braces(kind, first)
        callee = self.block(first, [])
        if self.words[self.at] != b"(":
            return callee
        arguments, slots = self.items()
        if len(arguments) == 1:
            return self._conversion(first, "", kind, target, arguments[0])
        return Call(self.span(first), target.start, self.context, kind, (callee, *arguments), slots=slots)

    def _call(self, first: int, callee: Node) -> Node:
        arguments, slots = self.items()
        name, declaration = "", None
        if isinstance(callee, NameUse):
            name, declaration = callee.name, callee.declaration
            if callee.role is Role.USE and (alias := self.known.macros.callee(name.encode("latin-1"))):
                name = alias.decode("latin-1")
                declaration = self.scopes.lookup(name, callee.at)
        kind = (callee.type.inner or UNKNOWN).value if callee.type.kind is TypeKind.FUNCTION else UNKNOWN
        kind = UNKNOWN if kind.is_dependent else kind
        node = Call(
            self.span(first), callee.at, self.context, kind, (callee, *arguments), name, declaration, slots
        )
        return self.listed(node) if node.word.encode("latin-1") in self.known.watched else node

    def _launch(self, first: int, kernel: Node) -> Node:
        opening, closing = self.at, self.partner[self.at]
        configuration, slots = self.items()
        is_called = self.words[self.at] == b"(" and self.partner[self.at] < self.size
        arguments, more_slots = self.items() if is_called else ((), ())
        node = Launch(
            self.span(first),
            self.starts[opening],
            self.context,
            children=(kernel, *configuration, *arguments),
            configuration=configuration,
            arguments=arguments,
            slots=(self.span(first, opening), *slots, *more_slots),
            closing=self.starts[closing],
            is_called=is_called,
        )
        return self.listed(node)

    def bracketed(self) -> Node:
        """Reads one expression in brackets."""
        first = self.at
        nodes = self.items()[0] if first in self.partner else ()
        return nodes[0] if len(nodes) == 1 else self.block(first, list(nodes))

    def items(self) -> tuple[tuple[Node, ...], tuple[Span, ...]]:
        """Reads a list in brackets. Returns its items, and the text of each."""
        closing, nodes, slots = self.partner[self.at], [], []
        self.at += 1
        while self.at < closing:
            first = self.at
            parts = [self.expression()]
            self.accept(b"...")
            # A macro's argument may be a type, or hold statements.
            while self.at < closing and self.words[self.at] != b",":
                parts.append(self.statement())
            nodes.append(parts[0] if len(parts) == 1 else self.block(first, parts))
            slots.append(self.span(first, min(self.at, closing)))
            self.at += 1
        self.at = min(closing + 1, self.size)
        return tuple(nodes), tuple(slots)

    def braces(self, kind: Type, typed_from: int | None = None) -> Node:
        """Reads values in braces, or a block that is a macro's argument."""
        opening, closing = self.at, self.partner[self.at]
        if self.words[closing - 1] == b";" or (
            self.words[closing - 1] == b"}"
            and b";" in self.words[opening:closing]
            and b"[" not in self.words[opening:closing]
        ):
            return self.statement()
        if closing - opening > _LONGEST_TABLE and self._is_plain_table(kind):
            self.skip()
            return self.block(opening if typed_from is None else typed_from, [])
        values, slots, designators = [], [], []
        self.at += 1
        while self.at < closing:
            is_designated = self.words[self.at] == b"." and self.words[self.at + 2] == b"="
            designators.append(
                Span(self.starts[self.at], self.starts[self.at + 3]) if is_designated else None
            )
            first = self.at = self.at + 3 * is_designated
            values.append(
                self.braces(kind.pointee or UNKNOWN) if self.words[first] == b"{" else self.expression()
            )
            slots.append(self.span(first))
            while self.at < closing and not self.accept(b","):
                if not self.accept(b"..."):
                    values[-1] = self.block(first, [values[-1], self.statement()])
        self.at = min(closing + 1, self.size)
        node = InitList(
            self.span(opening if typed_from is None else typed_from),
            self.starts[opening],
            self.context,
            kind,
            tuple(values),
            slots=tuple(slots),
            designators=tuple(designators),
            target=None if typed_from is None else self.span(typed_from, opening),
        )
        return self.listed(node)

    def _is_plain_table(self, kind: Type) -> bool:
        """Whether the braces at the cursor hold only numbers, and none of them fills a toolkit's type."""
        start, end = self.span(self.at, self.partner[self.at])
        is_wanted = bisect_left(self.known.wanted, start) < bisect_left(self.known.wanted, end) or any(
            part.kind is TypeKind.OTHER and part.named(self.known.types) for part in kind.parts()
        )
        words = set(self.words[self.at : self.partner[self.at]]).difference(b"{ } , - +".split())
        return self.known.skips_bodies or (not is_wanted and all(map(_NUMBER.match, words)))


def _result(symbol: str, operands: list[Type]) -> Type:
    """The type of a built-in operator's result, as far as its operands' types show it."""
    first = operands[0]
    if symbol in COMPARISONS or symbol in ("!", "&&", "||"):
        return BOOL
    if symbol == "[]" or (symbol == "*" and len(operands) == 1):
        return first.pointee or UNKNOWN
    if len(operands) == 1:
        return derived(TypeKind.POINTER, first) if symbol == "&" else INT if symbol == "sizeof" else first
    if symbol in ASSIGNMENTS or first.pointee:
        return first
    values = operands[1:] if symbol == "?" else operands
    if all(each.is_number for each in values):
        widest = max(values, key=lambda each: (each.kind, each.size))
        return widest if symbol == "?" else widest._replace(aliases=())
    return values[0] if len({each.name for each in values}) == 1 else UNKNOWN
