"""Compares what a file defines under nvcc with what it defines under hipcc."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from astport.model import display
from astport.target.catalog import Catalog
from astport.text import Branch, Source
from astport.text.conditions import holds
from astport.text.macros import Definition, Macros
from astport.tree.nodes import Entity
from astport.tree.parser import parse
from astport.tree.reader import Surroundings

NVCC_MACROS = (b"__CUDACC__", b"__NVCC__")
HIP_COMPILER_MACROS = (b"__HIP__", b"__HIPCC__")
_HIP_MACROS = (*HIP_COMPILER_MACROS, b"__HIP_PLATFORM_AMD__")
_PLAIN_TEST = frozenset((*NVCC_MACROS, b"defined", b"(", b")"))


class Vocabularies(NamedTuple):
    """The names that a file defines under one compiler alone."""

    of_nvcc: frozenset[bytes] = frozenset()
    of_hipcc: frozenset[bytes] = frozenset()


class CompilerBlocks:
    def __init__(self, source: Source, catalog: Catalog) -> None:
        self._source, self._catalog = source, catalog
        has_both = source.find(*NVCC_MACROS) and source.find(*_HIP_MACROS)
        self._for_nvcc = list(self._requiring(NVCC_MACROS)) if has_both else []
        self._for_hipcc = list(self._requiring(_HIP_MACROS)) if has_both else []

    @cached_property
    def sets_a_flag_for_each(self) -> bool:
        """Whether it defines one flag under nvcc and another under hipcc, to tell the two apart."""
        nvccs, hipccs = self._flags_under(NVCC_MACROS), self._flags_under(HIP_COMPILER_MACROS)
        return bool(nvccs - hipccs and hipccs - nvccs)

    def vocabularies(self) -> Vocabularies:
        """Empty unless each compiler has names of its own, and the file's code uses none of hipcc's."""
        source = self._source
        nvccs, hipccs = (
            frozenset().union(*map(self._names, each)) for each in (self._for_nvcc, self._for_hipcc)
        )
        is_used = any(
            not source.group_of(token)
            and not any(each.body.holds(source.starts[token]) for each in self._for_hipcc)
            for token in source.find(*(hipccs - nvccs))
        )
        found = Vocabularies(nvccs - hipccs, hipccs - nvccs)
        return found if all(found) and not is_used else Vocabularies()

    def replaced(self) -> Iterator[Branch]:
        """Each lone `#ifdef __CUDACC__` for which a lone block for hipcc stands in."""
        for nvccs, hipccs in product(self._for_nvcc, self._for_hipcc):
            is_plain = _PLAIN_TEST.issuperset(self._source.run(nvccs.directive.operands))
            if is_plain and len(nvccs.group) == len(hipccs.group) == 1 and nvccs.parent is hipccs.parent:
                is_next = self._follows(nvccs, hipccs) or self._follows(hipccs, nvccs)
                if self._declared(nvccs) & self._declared(hipccs) or (
                    is_next and not self._offers_more(nvccs, hipccs)
                ):
                    yield nvccs

    def unrelated(self) -> Iterator[Branch]:
        """The first branch of each #if that defines some names for nvcc, and then only others for hipcc."""
        for nvccs, hipccs in product(self._for_nvcc, self._for_hipcc):
            if nvccs is hipccs.group[0] and nvccs is not hipccs:
                own, other = self._names(nvccs), self._names(hipccs)
                if own and other and own.isdisjoint(other):
                    yield nvccs

    def _requiring(self, macros: Sequence[bytes]) -> Iterator[Branch]:
        source, undefined = self._source, dict.fromkeys(macros)
        for branch in source.branches:
            is_tested = not undefined.keys().isdisjoint(source.run(branch.directive.operands))
            if is_tested and holds(source, branch.directive, undefined) is False:
                yield branch

    def _flags_under(self, compiler: Collection[bytes]) -> set[bytes]:
        source = self._source
        return {
            macro.name
            for macro in (source.macros if self._for_nvcc else ())
            if source.run(macro.body) in ([], [b"1"], *([word] for word in compiler))
            and (branch := source.branch_at(macro.directive.span.start))
            and not set(compiler).isdisjoint(source.run(branch.directive.operands))
            and branch.directive.keyword != b"ifndef"
        }

    def _follows(self, first: Branch, second: Branch) -> bool:
        closing = self._source.directive_at(self._source.token_at(first.body.end))
        return closing is not None and closing.tokens.stop == second.directive.tokens.start

    def _offers_more(self, nvccs: Branch, hipccs: Branch) -> bool:
        """Whether nvcc's block has a name for other code, or a toolkit header, that hipcc's lacks."""
        words = self._source.run(self._source.within(nvccs.body))
        included = {display(name) for name in self._includes(hipccs)}
        headers = filter(None, (self._catalog.header(display(name)) for name in self._includes(nvccs)))
        return any(words.count(name) == 1 for name in self._names(nvccs) - self._names(hipccs)) or any(
            each.hip_name and each.library not in ("runtime", "driver") and each.hip_name not in included
            for each in headers
        )

    def _includes(self, block: Branch) -> list[bytes]:
        return [each.name for each in self._source.includes if block.body.holds(each.span.start)]

    def _names(self, block: Branch) -> set[bytes]:
        macros = (each.name for each in self._source.macros if block.body.holds(each.directive.span.start))
        return self._declared(block).union(macros)

    def _declared(self, block: Branch) -> set[bytes]:
        return {name for at, name in self._declarations.items() if block.body.holds(at)}

    @cached_property
    def _declarations(self) -> dict[int, bytes]:
        source = self._source
        macros = Macros(Definition.of(source, macro) for macro in source.macros)
        scopes = parse(source, Surroundings(macros, skips_bodies=True)).scopes
        return {
            each.at: each.name.rpartition(":")[2].encode("latin-1")
            for each in scopes.by_offset.values()
            if each.is_global and each.entity is not Entity.NAMESPACE
        }
