"""Finds each use of a catalogued name. The declaration decides; where there is no AST, tokens do."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from astport.model import Span
from astport.semantics.declarators import declares, enclosing_namespaces, extent_of, used_namespaces
from astport.semantics.macros import Macros
from astport.semantics.setting import Setting
from astport.target.catalog import Catalog, Kind, Status, Symbol
from astport.text import Source, is_identifier
from astport.text.facts import Declaration, Facts, Origin, Reference
from astport.text.regions import Regions

_NO_CODE = (b"include", b"include_next", b"error", b"warning", b"pragma", b"line")
_MACROS = (Kind.MACRO, Kind.GUARD)
_NO_SCOPE = frozenset(
    b"return else do case new delete throw using typedef const typename template static".split()
)


class Use(NamedTuple):
    token: int  # the name's last component
    written: range  # the name with its qualifiers
    symbol: Symbol
    typed: bool
    is_mixed: bool = False  # some expansion, unit or overload takes it for the project's own


def qualified_run(source: Source, token: int) -> range:
    """A name with the plain qualifiers before it: `a::b::name`."""
    start = token
    while source.words[start - 1] == b"::" and start >= 2:
        scope = source.words[start - 2]
        if not is_identifier(scope) or scope in _NO_SCOPE or source.before(start - 1) != scope:
            break
        start -= 2
    return range(start, token + 1)


def is_code(source: Source, token: int) -> bool:
    """Whether a token is outside the directives that hold a path or plain text."""
    directive = source.directive_at(token)
    return not directive or directive.keyword not in _NO_CODE


class UseFinder:
    def __init__(
        self, source: Source, facts: Facts, setting: Setting, catalog: Catalog, macros: Macros
    ) -> None:
        self._source = source
        self._facts = facts
        self._setting = setting
        self._catalog = catalog
        self._unexpanded = macros.unexpanded_arguments(source)
        self._aliases = dict(setting.namespace_aliases)

    def uses(self) -> list[Use]:
        source = self._source
        found: list[Use] = []
        for word in source.index.keys() & self._catalog.active_names - set(self._setting.supplied_on_amd):
            found += self._uses_of(word)
        return sorted(found, key=lambda use: use.token)

    def _uses_of(self, word: bytes) -> Iterator[Use]:
        source = self._source
        name = word.decode()
        untyped = []
        is_toolkits = False
        for token in source.index[word]:
            references = self._facts.at(Reference, source.starts[token])
            references = [each for each in references if each.name.rpartition("::")[2] == name]
            if references:
                is_toolkits |= any(each.origin is Origin.TOOLKIT for each in references)
                yield from self._typed(token, references)
            elif self._may_be_a_use(token):
                untyped.append(token)
        candidates = [(token, symbol) for token in untyped if (symbol := self._as_written(token))]
        if candidates:
            own = [each for each in candidates if not self._is_fallback(*each, is_toolkits)]
            hidden = self._own_extents(word, own)
            for token, symbol in candidates:
                if not self._is_own(token, symbol, hidden):
                    # A macro has no AST, but the parse has seen that the project does not define it.
                    yield Use(token, qualified_run(source, token), symbol, typed=symbol.kind in _MACROS)

    def _typed(self, token: int, references: list[Reference]) -> Iterator[Use]:
        is_mixed = any(each.origin is Origin.PROJECT for each in references)
        for reference in references:
            symbol = self._catalog.get(reference.name) if reference.origin is not Origin.PROJECT else None
            if symbol is None and reference.origin is Origin.TOOLKIT:
                symbol = self._as_written(token)  # a using-declaration gave it its public name
            if symbol and not (reference.origin is Origin.BORROWED and symbol.status is Status.UNSUPPORTED):
                is_mixed = is_mixed and symbol.kind is not Kind.NAMESPACE
                yield Use(token, qualified_run(self._source, token), symbol, typed=True, is_mixed=is_mixed)
                return

    def _may_be_a_use(self, token: int) -> bool:
        source = self._source
        if source.words[token - 1] in (b".", b"->", b"##") or source.words[token + 1] == b"##":
            return False
        if not is_code(source, token):
            return False
        macro = source.macro_at(token)
        is_parameter = macro and source.words[token] in (macro.parameters or ())
        return not is_parameter and token not in self._unexpanded

    def _as_written(self, token: int) -> Symbol | None:
        source = self._source
        written = qualified_run(source, token)
        if source.words[written.start - 1] == b"::" and source.words[written.start - 2] == b">":
            return None  # a member of some template
        first, *rest = source.words[written.start : written.stop : 2]
        name = b"::".join([self._aliases.get(first, first) if rest else first, *rest]).decode("latin-1")
        symbol = self._catalog.get(name)
        if symbol is None and source.after(token) in (b"(", b"<", b"::"):
            opened = (self._catalog.get(f"{scope}::{name}") for scope in self._used_namespaces)
            symbol = next(filter(None, opened), None)
        if symbol and symbol.kind is Kind.NAMESPACE:
            return symbol if self._names_a_namespace(written) else None
        return symbol

    def _names_a_namespace(self, written: range) -> bool:
        """As a qualifier, in a using-directive or as an alias's target, but not where one is declared."""
        words, after = self._source.words, self._source.after(written[-1])
        is_alias_target = words[written.start - 1] == b"=" and words[written.start - 3] == b"namespace"
        is_scope = after == b"::" or words[written.start - 1] == b"namespace"
        return is_alias_target or (is_scope and after not in (b"{", b"="))

    @cached_property
    def _used_namespaces(self) -> list[str]:
        return [self._aliases.get(name, name).decode("latin-1") for name in used_namespaces(self._source)]

    def _is_fallback(self, token: int, symbol: Symbol, is_toolkits: bool) -> bool:
        """`#ifndef __CUDA_BF16_H__` may declare a toolkit's name in its place. Then both get the twin's."""
        source = self._source
        branch = source.branch_at(source.starts[token])
        if branch is None or symbol.status is not Status.RENAMED or symbol.kind in _MACROS:
            return False
        if not declares(source, token, symbol.kind) or extent_of(source, token):
            return False
        tested = (word for each in branch.group for word in source.run(each.directive.operands))
        symbols = (self._catalog.get(word.decode("latin-1")) for word in tested)
        return is_toolkits or any(each and each.kind is Kind.GUARD for each in symbols)

    def _own_extents(self, word: bytes, candidates: list[tuple[int, Symbol]]) -> Regions:
        """The runs of tokens in which this file's own declarations of a word hide the toolkit's."""
        source = self._source
        typed = {token for token in source.index[word] if self._facts.at(Declaration, source.starts[token])}
        untyped = {token for token, symbol in candidates if declares(source, token, symbol.kind)}
        extents = []
        for token in typed | untyped:
            extent = extent_of(source, token) or range(token, len(source.words))
            branch = None if token in typed else source.branch_at(source.starts[token])
            stop = min(extent.stop, source.token_at(branch.body.end)) if branch else extent.stop
            extents.append(Span(extent.start, max(extent.start, stop)))
        return Regions(extents)

    def _is_own(self, token: int, symbol: Symbol, hidden: Regions) -> bool:
        source = self._source
        word = source.words[token]
        written = qualified_run(source, token)
        if symbol.status is Status.UNSUPPORTED and word in self._setting.declared_by_tokens:
            return True
        is_from_the_top = source.words[written.start - 1] == b"::"
        if len(written) == 1 and not is_from_the_top and token in hidden:
            return True
        for name, is_global in self._setting.declared:
            scope, _, last = name.rpartition("::")
            if last != word.decode() or len(written) > 1:
                continue
            if not is_global:
                # A member, seen from a method that is defined elsewhere.
                if scope and symbol.kind is Kind.FUNCTION and source.after(token) != b"(":
                    return True
            elif not scope or (not is_from_the_top and self._sees(token, scope)):
                return True
        return False

    def _sees(self, token: int, scope: str) -> bool:
        inside = b"::".join(enclosing_namespaces(self._source, token)).decode("latin-1")
        return f"{inside}::".startswith(f"{scope}::") or scope in self._used_namespaces
