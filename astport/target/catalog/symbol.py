"""One row of the catalog, resolved for a target."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from astport.target.catalog.signature import Signature, parse_overloads


class Kind(StrEnum):
    FUNCTION = "function"
    TYPE = "type"
    ENUMERATOR = "enumerator"
    MACRO = "macro"
    VARIABLE = "variable"
    FIELD = "field"
    NAMESPACE = "namespace"
    HEADER = "header"
    GUARD = "guard"
    """A toolkit header's include guard or marker macro, which code tests to see if it was included."""


class Status(StrEnum):
    RENAMED = "renamed"
    SAME = "same"
    COMPAT = "compat"
    UNSUPPORTED = "unsupported"


@dataclass(frozen=True, slots=True)
class Symbol:
    name: str
    """Qualified if a member (`cub::BlockReduce`, `cudaDeviceProp::major`); a header as it is included."""
    kind: Kind
    library: str
    hip_name: str | None
    """None if unsupported. Qualified like the name, except that a field's equivalent is the bare field name.
    A header whose equivalent is "" is dropped, because the runtime header covers it."""
    status: Status
    compat: str | None = None
    """The file in `astport/compat` that supplies the equivalent."""
    header: str | None = None
    """A HIP header that the equivalent needs, and that the equivalent of `declared_in` does not bring in."""
    since: str | None = None
    """The first ROCm that has the equivalent, if later than the oldest that is known."""
    feature: str = ""
    """What the GPU must have, such as "texture"; or "stub" if ROCm refuses the equivalent at run time."""
    advice: str = ""
    declared_in: str = ""
    """The CUDA header that declares the name."""
    declaration: str = ""
    """A function's overloads, a type's definition, or a constant's value."""
    hip_declaration: str = ""
    """The same for the equivalent, only where it differs by more than renaming."""

    @property
    def signatures(self) -> tuple[Signature, ...]:
        return parse_overloads(self.declaration) if self.kind is Kind.FUNCTION else ()

    @property
    def hip_signatures(self) -> tuple[Signature, ...]:
        """Empty unless the equivalent's overloads differ from `signatures` by more than renaming."""
        return parse_overloads(self.hip_declaration) if self.kind is Kind.FUNCTION else ()
