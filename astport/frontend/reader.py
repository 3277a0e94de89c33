"""What the walk's builders share: the place, the context, and the nodes listed so far."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from astport.frontend.declarations import Declarations, unversioned
from astport.frontend.demands import Demands
from astport.frontend.handles import Given, passed_on
from astport.frontend.libclang import WRITTEN, Cursor, Id, Kind, children, ids, overloads, referenced
from astport.frontend.places import Anchor, Places, word_at
from astport.frontend.repeats import Repeats
from astport.frontend.requests import UnitRequest, Watch
from astport.frontend.wrappers import Wrappers
from astport.model import Span
from astport.text.macros import Macros
from astport.tree.nodes import (
    Aside,
    Block,
    Call,
    Context,
    Conversion,
    Function,
    HandleParameter,
    N,
    NameUse,
    Node,
    OperatorCall,
    Role,
)
from astport.tree.types import UNKNOWN

DECLARATIONS = frozenset(kind.value for kind in Kind if kind.is_declaration())
_NAMELESS = ids(
    Kind.CONSTRUCTOR, Kind.DESTRUCTOR, Kind.USING_DECLARATION, Kind.USING_DIRECTIVE, Kind.FRIEND_DECL,
    Kind.CXX_ACCESS_SPEC_DECL, Kind.LINKAGE_SPEC, Kind.UNEXPOSED_DECL, Kind.STATIC_ASSERT,
)  # fmt: skip
_EXPANSION = Id.MACRO_INSTANTIATION
Builders = Iterable[tuple[Iterable[int], Callable[[Cursor], Node | None]]]  # by the kinds of cursor


class Reader:
    def __init__(self, declarations: Declarations, request: UnitRequest, watch: Watch) -> None:
        self.listed: defaultdict[str, list[Node]] = defaultdict(list)  # by the file that spells the anchor
        self.live: defaultdict[str, list[int]] = defaultdict(list)
        self.calls_on_both_sides: list[tuple[Cursor, Cursor, Context]] = []  # each with its caller
        self.called_on_device: dict[int, Cursor] = {}  # the project's functions
        self.destroys_on_host = False  # the destructor of a __shared__ variable is the host's
        self.functions: list[Function] = []
        self.wrappers = Wrappers(declarations)
        self._declarations, self._types = declarations, declarations.types
        self._places = Places(declarations)
        self._demands = Demands(self._places)
        self._repeats = Repeats(declarations, self._places, Macros(request.macros))
        self._request, self._watch = request, watch
        self._context = Context()
        self._enters_all = False
        self._callees: dict[Node, tuple[Anchor, Cursor]] = {}
        self._deferred: defaultdict[str, list[tuple[Cursor, Context]]] = defaultdict(list)  # by name
        self._called: set[str] = set()
        self._statement: Cursor = None
        self._caller: Cursor = declarations.unit.cursor
        self._builders: dict[int, Callable[[Cursor], Node | None]] = {}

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

    def _list_asides(self, parts: Iterable[Node]) -> None:
        for each in parts if self._request.walked_whole else ():
            if each.children and isinstance(each, Block | Call | Conversion | OperatorCall):
                aside = Aside(each.span, each.span.start, self._context, children=(each,))
                self._list_at((self._places.file, 0), aside)

    def _list_handles(self, given: Iterable[Given]) -> None:
        for template, position, handle in passed_on(given, self._declarations):
            anchor, name = self._places.anchor(template), self._declarations.describe(template).name
            span = Span(anchor[1], anchor[1])
            node = HandleParameter(
                span, anchor[1], self._context, name=name, position=position, handle=handle
            )
            self._list_at(anchor, node)

    def _other(self, cursor: Cursor) -> Node:
        return self._make(Block, cursor, self._parts(cursor))

    def _declared(self, cursor: Cursor) -> None:
        if cursor._kind_id in DECLARATIONS and cursor._kind_id not in _NAMELESS:
            self._mention(cursor, cursor, Role.DECLARED)

    def _reference(self, cursor: Cursor) -> None:
        if cursor._kind_id == Id.OVERLOADED_DECL_REF:
            watched = filter(self._declarations.is_watched, overloads(cursor))
            described = ((self._declarations.describe(each), each) for each in watched)
            for candidate in {(each.name, each.origin): one for each, one in described}.values():
                self._mention(cursor, candidate, Role.USE)
        elif cursor._kind_id == Id.MACRO_DEFINITION:
            self._mention(cursor, cursor, Role.DECLARED)
        elif (target := referenced(cursor)).address and (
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
