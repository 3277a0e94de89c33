"""Chooses each CUDA name's twin: a correction, else AMD's pair, else a rule. Only what is declared counts."""

from __future__ import annotations

from astport.target.catalog import Kind

from . import facts
from .model import Declaration, Headers

NO_TWIN = "-"
_VALUES = {Kind.ENUMERATOR, Kind.MACRO, Kind.VARIABLE}


class Twins:
    def __init__(self, cuda: Headers, rocm: Headers, pairs: dict[str, str]) -> None:
        self._cuda = cuda.declarations
        self._rocm = rocm.declarations
        self._pairs = pairs
        self._found: dict[str, Declaration | None] = {}

    def of(self, name: str) -> Declaration | None:
        if name not in self._found:
            self._found[name] = self._choose(name)
        return self._found[name]

    def spell(self, name: str) -> str:
        twin = self.of(name) if name in self._cuda else None
        return twin.name if twin else name

    def has_fields(self, record: str) -> bool:
        """Whether the record's twin is a plain struct, whose fields can be compared."""
        twin = self.of(record)
        return bool(twin and "{" in self._rocm[self._record_behind(twin)].text)

    def _choose(self, name: str) -> Declaration | None:
        declared = map(self._rocm.get, self._candidates(name))
        return next((twin for twin in declared if self._fits(name, twin)), None)

    def _candidates(self, name: str) -> list[str]:
        if (corrected := facts.match("corrections", name, "twin")) is not None:
            return [] if corrected == NO_TWIN else corrected.split()
        scope, _, member = name.rpartition("::")
        if scope:
            owner = self.of(scope)
            return [f"{self._record_behind(owner)}::{member}"] if owner else []
        declaration = self._cuda.get(name)
        alias = declaration.alias if declaration and declaration.kind is not Kind.MACRO else ""
        published = [self._pairs[key] for key in (name, alias) if key in self._pairs]
        return [*published, *facts.rewrites("rules", name), name]

    def _record_behind(self, declaration: Declaration) -> str:
        while declaration.shape and declaration.shape.base in self._rocm:
            declaration = self._rocm[declaration.shape.base]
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
        super().__init__(cuda, rocm, pairs)
        self._hip = hip
        self._own = own

    def _choose(self, name: str) -> Declaration | None:
        return super()._choose(name) if name in self._own else self._hip.of(name)

    def _candidates(self, name: str) -> list[str]:
        if (corrected := facts.match("roc_corrections", name, "twin")) is not None:
            return [] if corrected == NO_TWIN else [corrected]
        alias = self._cuda[name].alias if name in self._cuda else ""
        return [self._pairs[key] for key in (name, alias) if key in self._pairs]
