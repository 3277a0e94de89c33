"""Chooses each CUDA name's twin: a correction, else AMD's pair, else a rule. Only what is declared counts."""

from __future__ import annotations

from collections import ChainMap
from dataclasses import dataclass

from astport.target.catalog import Kind

from . import facts
from .amd import HIPIFY_VERSION
from .model import Declaration, Headers
from .sources import HIP7_VERSION

NO_TWIN = "-"
_VALUES = {Kind.ENUMERATOR, Kind.MACRO, Kind.VARIABLE}


@dataclass(frozen=True)
class Twin:
    declaration: Declaration
    since: str = ""

    @property
    def name(self) -> str:
        return self.declaration.name


class Twins:
    def __init__(self, cuda: Headers, rocm: Headers, hip7: Headers, pairs: dict[str, str]) -> None:
        self._cuda = cuda.declarations
        self._rocm = rocm.declarations
        self._hip7 = hip7.declarations
        self._pairs = pairs
        self._found: dict[str, Twin | None] = {}

    def of(self, name: str) -> Twin | None:
        if name not in self._found:
            self._found[name] = self._choose(name)
        return self._found[name]

    def spell(self, name: str) -> str:
        twin = self.of(name) if name in self._cuda else None
        return twin.name if twin else name

    def has_fields(self, record: str) -> bool:
        """Whether the record's twin is a plain struct, whose fields can be compared."""
        twin = self.of(record)
        behind = (
            twin
            and not twin.since
            and ChainMap(self._rocm, self._hip7)[self._record_behind(twin.declaration)]
        )
        return bool(behind and "{" in behind.text)

    def _choose(self, name: str) -> Twin | None:
        candidates = self._candidates(name)
        for candidate in candidates:
            if self._fits(name, self._rocm.get(candidate)):
                return Twin(self._rocm[candidate])
        for candidate in candidates:
            if self._fits(name, self._hip7.get(candidate)):
                published = self._pairs.get(name) == candidate
                return Twin(self._hip7[candidate], HIPIFY_VERSION if published else HIP7_VERSION)
        return None

    def _candidates(self, name: str) -> list[str]:
        if (corrected := facts.match("corrections", name, "twin")) is not None:
            return [] if corrected == NO_TWIN else [corrected]
        scope, _, member = name.rpartition("::")
        if scope:
            owner = self.of(scope)
            return [f"{self._record_behind(owner.declaration)}::{member}"] if owner else []
        declaration = self._cuda.get(name)
        alias = declaration.alias if declaration and declaration.kind is not Kind.MACRO else ""
        published = [self._pairs[key] for key in (name, alias) if key in self._pairs]
        return [*published, *facts.rewrites("rules", name), name]

    def _record_behind(self, declaration: Declaration) -> str:
        known = ChainMap(self._rocm, self._hip7)
        while declaration.shape and declaration.shape.base in known:
            declaration = known[declaration.shape.base]
        return declaration.name

    def _fits(self, name: str, twin: Declaration | None) -> bool:
        """Whether the twin is the same sort of thing. Templates are told apart by name alone."""
        original = self._cuda.get(name)
        if twin is None or original is None or "::" in name:
            return twin is not None
        kinds = {original.kind, twin.kind}
        return len(kinds) == 1 or Kind.MACRO in kinds or kinds <= _VALUES


class RocTwins(Twins):
    """The twins in rocBLAS, rocSPARSE and rocRAND. Other libraries' names keep their HIP twins."""

    def __init__(
        self, cuda: Headers, rocm: Headers, pairs: dict[str, str], hip: Twins, own: set[str]
    ) -> None:
        super().__init__(cuda, rocm, Headers(), pairs)
        self._hip = hip
        self._own = own

    def _choose(self, name: str) -> Twin | None:
        return super()._choose(name) if name in self._own else self._hip.of(name)

    def _candidates(self, name: str) -> list[str]:
        if (corrected := facts.match("roc_corrections", name, "twin")) is not None:
            return [] if corrected == NO_TWIN else [corrected]
        alias = self._cuda[name].alias if name in self._cuda else ""
        return [self._pairs[key] for key in (name, alias) if key in self._pairs]
