"""Decides what the walk enters.

Walking every cursor from Python costs as much as the parse. So the walk enters all of a device function,
and of other code only the declarations and statements that hold a site.
"""

from __future__ import annotations

from astport.frontend.declarations import FUNCTIONS, RECORDS, TEMPLATES, is_specialisation, spaces_among
from astport.frontend.demands import size_of
from astport.frontend.libclang import Cursor, Id, children, lib, spelling
from astport.frontend.reader import Reader
from astport.model import Span
from astport.tree.nodes import Block, Node

_EXPANSION = Id.MACRO_INSTANTIATION


class Entry(Reader):
    def _scope(self, cursor: Cursor) -> None:
        outer = inner = self._context
        enters_all = self._enters_all
        if cursor._kind_id in TEMPLATES:
            inner = outer._replace(is_template=True)
        elif cursor._kind_id == Id.NAMESPACE:
            inner = outer._replace(namespace=self._declarations.describe(cursor).name.removesuffix("::"))
        elif cursor._kind_id in RECORDS and self._request.walked_whole:
            self._types.of(cursor)  # so that its layout is read, though this unit may not use it
        self._declared(cursor)
        self._repeats.declare(cursor)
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
        if any(each._kind_id == Id.PARM_DECL and self._places.sites_in(each)[1] for each in parts):
            return False
        self._declared(function)
        if spaces_among(parts):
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
        if self._is_entered(cursor):
            return self._node(cursor) or Block(Span(0, 0), 0, self._context)
        self._repeats.pass_over(cursor)
        if self._context.on_device:
            self._repeats.declared_bytes += size_of(cursor)
        return Block(Span(0, 0), 0, self._context)

    def _enter_called(self) -> None:
        """Walks the functions that were put off, and that this unit's code turned out to call."""
        while self._called:
            for cursor, context in self._deferred.pop(self._called.pop(), ()):
                self._context = context
                self._places.enter(cursor)
                self._node(cursor)
