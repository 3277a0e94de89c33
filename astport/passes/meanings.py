"""Says what a name means. Its declaration decides; where there is no AST, the token parser's scopes do."""

from __future__ import annotations

from functools import cached_property

from astport.passes.context import FileContext
from astport.target.catalog import Catalog, Kind, Status, Symbol
from astport.text import Source
from astport.text.macros import Macros
from astport.tree.nodes import Call, Declaration, Entity, Function, NameUse, Origin, Role
from astport.tree.tree import Tree


class Meanings:
    def __init__(
        self, source: Source, tree: Tree, context: FileContext, catalog: Catalog, macros: Macros
    ) -> None:
        self._source, self._tree, self._context, self._catalog = source, tree, context, catalog
        self._macros = macros
        self._aliases = {**dict(context.namespace_aliases), **tree.scopes.namespace_aliases}
        self._known: dict[NameUse | Call, str] = {}

    def of(self, node: NameUse | Call) -> str:
        """The qualified name that a use or a call means. Empty if that is the project's own.

        A member of an object whose type is unknown is `.member`.
        """
        if (name := self._known.get(node)) is None:
            name = self._typed(node) if node.is_typed else self._untyped(node)
            name = self._known[node] = "" if node.word in self._context.supplied_on_amd else name
        return name

    def symbol(self, node: NameUse | Call) -> Symbol | None:
        """The catalog's row for what a use or a call means."""
        symbol = self._catalog.get(name) if (name := self.of(node)) else None
        is_borrowed = node.declaration and node.declaration.origin is Origin.BORROWED
        return None if symbol and is_borrowed and symbol.status is Status.UNSUPPORTED else symbol

    def _typed(self, node: NameUse | Call) -> str:
        if node.declaration is None or node.declaration.origin is Origin.PROJECT:
            return ""
        if node.declaration.origin is Origin.TOOLKIT and not self._catalog.get(node.name):
            # A using-declaration may have given it its public name.
            written = self._tree.written(NameUse, node.at)
            public = self._qualified(written.name) if written and written.role is not Role.MEMBER else ""
            return public if self._catalog.get(public) else node.name
        return node.name

    def _untyped(self, node: NameUse | Call) -> str:
        use = node.children[0] if isinstance(node, Call) else node
        if not isinstance(use, NameUse) or self._source.token_at(use.at) in self._unexpanded:
            return ""
        if use.role is Role.MEMBER:
            return "" if node.declaration else node.name if "::" in node.name else f".{node.name}"
        name = self._qualified(node.name)
        scope = self._catalog.get(name.rpartition("::")[0]) if "::" in name else None
        if scope and scope.kind is Kind.TYPE and not self._catalog.get(name):
            plain = self._catalog.get(node.word)  # a plain enum's name may qualify its enumerators
            name = plain.name if plain and plain.kind is Kind.ENUMERATOR else name
        symbol = self._catalog.get(name)
        if (
            symbol
            and (symbol.kind is Kind.NAMESPACE) != (use.role is Role.QUALIFIER)
            and symbol.kind is not Kind.TYPE
        ):
            return ""
        return "" if self._is_own(node.name, use, symbol) else name

    def _qualified(self, written: str) -> str:
        """A name with its namespace alias replaced, or with the namespace that a using-directive opens."""
        first, colons, rest = written.partition("::")
        for _ in self._aliases if colons else ():
            first = self._aliases.get(first, first)
        name = first + colons + rest
        opened = (f"{self._aliases.get(each, each)}::{name}" for each in self._tree.scopes.used_namespaces)
        return next((each for each in (name, *opened) if self._catalog.get(each)), name)

    def _is_own(self, name: str, use: NameUse, symbol: Symbol | None) -> bool:
        if symbol and symbol.status is Status.UNSUPPORTED and name in self._context.declared_by_tokens:
            return True
        is_from_the_top = self._source.text.startswith(b"::", use.span.start) or (
            self._source.before(self._source.token_at(use.span.start)) == b"::"
        )
        for each in self._tree.scopes.visible(name.rpartition(":")[2], use.at):
            is_reached = each.name == name if is_from_the_top or "::" in name else True
            if (is_reached or each.at == use.at) and self._hides(each, use.at, symbol):
                return True
        inside = f"{use.context.namespace}::"
        for own, is_global in self._context.declared:
            scope, _, word = own.rpartition("::")
            if is_global and (
                own == name or (word == name and not is_from_the_top and self._sees(inside, scope))
            ):
                return True
            # A member, seen from a method that is defined in another file than its class.
            is_value = symbol and symbol.kind is Kind.FUNCTION and not self._tree.written(Call, use.at)
            if (
                not is_global
                and word == name
                and is_value
                and not self._source.macro_at(self._source.token_at(use.at))
            ):
                return True
        return False

    def _sees(self, inside: str, scope: str) -> bool:
        return inside.startswith(f"{scope}::") or scope in self._tree.scopes.used_namespaces

    def _hides(self, declaration: Declaration, offset: int, symbol: Symbol | None) -> bool:
        """Whether a declaration in scope is the project's own, and not the toolkit's name declared again."""
        if declaration.entity in (Entity.MACRO, Entity.NAMESPACE):
            return declaration.entity is Entity.MACRO  # a macro's parameter
        parsed = [each.declaration for each in self._tree.at(NameUse, declaration.at) if each.is_typed]
        if parsed:
            return any(each and each.origin is Origin.PROJECT for each in parsed)
        function = self._tree.written(Function, declaration.at)
        if symbol and declaration.is_global and function and not function.body:
            return False
        branch = self._source.branch_at(declaration.at)
        if branch is None or self._tree.is_parsed(declaration.at):
            return True
        return branch.body.holds(offset) and not (
            symbol and declaration.is_global and self._stands_in(declaration, symbol)
        )

    def _stands_in(self, declaration: Declaration, symbol: Symbol) -> bool:
        """`#ifndef __CUDA_BF16_H__` may declare a toolkit's name in its place. Then both get HIP's name."""
        source, branch = self._source, self._source.branch_at(declaration.at)
        tested = (
            word for each in (branch.group if branch else ()) for word in source.run(each.directive.operands)
        )
        guards = (self._catalog.get(word.decode("latin-1")) for word in tested)
        uses = (
            use
            for token in source.find(symbol.name.encode())
            for use in self._tree.at(NameUse, source.starts[token])
        )
        return symbol.status is Status.RENAMED and (
            any(each and each.kind is Kind.GUARD for each in guards)
            or any(
                use.is_typed and use.declaration and use.declaration.origin is Origin.TOOLKIT for use in uses
            )
        )

    @cached_property
    def _unexpanded(self) -> set[int]:
        return self._macros.unexpanded_arguments(self._source)
