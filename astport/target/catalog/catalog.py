"""The layers of `mappings/`, looked up by name and resolved for one target."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from astport.model.errors import InputError
from astport.model.paths import MAPPINGS
from astport.target.catalog.releases import KNOWN_RELEASES, nearest_release
from astport.target.catalog.symbol import Kind, Status, Symbol
from astport.target.catalog.table import Row, Table, is_header, parse_version

_COMPAT = MAPPINGS / "compat"
_TEXTURES = _COMPAT / "textures"  # these rows hold only for a project whose textures are in software
_ROC = MAPPINGS / "roc"
# What a later layer's row keeps of an earlier one: the facts about CUDA, not those about the old equivalent.
_CUDA_COLUMNS = ("kind", "declared_in", "declaration")


class Catalog:
    """Generated rows, under the roc libraries' rows, the compat headers' rows and the user's."""

    def __init__(self, rocm: str, libraries: Sequence[Table], overlays: Sequence[Table]) -> None:
        self.rocm = rocm
        self._version = parse_version(rocm)
        self._libraries = libraries
        self._overlays = overlays
        self._tables = [*libraries, *overlays]
        self._of_compat = {table for table in overlays if table.path.is_relative_to(_COMPAT)}
        self._symbols: dict[str, Symbol | None] = {}

    @classmethod
    def load(cls, rocm: str = KNOWN_RELEASES[-1], libs: str = "hip", extra: Sequence[Path] = ()) -> Catalog:
        """`libs` is "hip", "roc", or some of the roc libraries, such as "rocblas,rocsparse"."""
        differences = MAPPINGS / f"rocm-{nearest_release(rocm)}"

        def generated(path: Path) -> Table:
            return Table.shipped(path).amended(differences / path.name)

        compat = (path for path in sorted(_COMPAT.glob("*/*.tsv")) if path.parent != _TEXTURES)
        written = [*map(Table.shipped, compat), *map(Table.checked, extra)]
        return cls(
            rocm,
            libraries=[*map(generated, sorted(MAPPINGS.glob("*.tsv")))],
            overlays=[*map(generated, _roc_files(libs)), *(table.holding_in(rocm) for table in written)],
        )

    @cached_property
    def with_software_textures(self) -> Catalog:
        return Catalog(self.rocm, self._libraries, [*self._texture_tables, *self._overlays])

    def texture_rows(self) -> Iterator[Row]:
        """The rows that `with_software_textures` adds."""
        return (table.row(name) for table in self._texture_tables for name in table.lines)

    @cached_property
    def _texture_tables(self) -> list[Table]:
        return [*map(Table.shipped, sorted(_TEXTURES.glob("*.tsv")))]

    def get(self, name: str) -> Symbol | None:
        """The symbol of this qualified name. Headers are found by `header`."""
        return None if is_header(name) else self._lookup(name)

    def has(self, name: str) -> bool:
        return name in self._names

    def header(self, spelling: str) -> Symbol | None:
        """The row of an included header, or that of the nearest family such as `cub/*`."""
        if is_header(spelling) and (symbol := self._lookup(spelling)):
            return symbol
        folder = spelling
        while folder := folder.rpartition("/")[0]:
            if family := self._lookup(f"{folder}/*"):
                hip_name = family.hip_name and family.hip_name.replace("*", spelling[len(folder) + 1 :])
                return replace(family, name=spelling, hip_name=hip_name)
        return None

    def members(self, last_component: str) -> tuple[Symbol, ...]:
        """The qualified rows that end in this identifier."""
        return tuple(filter(None, map(self._lookup, self._qualified.get(last_component, ()))))

    def __iter__(self) -> Iterator[Symbol]:
        """Every row, headers included."""
        return filter(None, map(self._lookup, self._names))

    def of_library(self, library: str) -> Iterator[Symbol]:
        """The generated rows of one library."""
        names = (name for table in self._libraries if table.path.stem == library for name in table.lines)
        return filter(None, map(self._lookup, names))

    @cached_property
    def active_names(self) -> frozenset[bytes]:
        """Every identifier worth asking the AST about: the last component of each row that needs work."""
        names = [name for table in self._overlays for name in table.lines]
        for table in self._libraries:
            names += [name for name, line in table.lines.items() if not _is_inert(line)]
        last = [name.rpartition(":")[2] for name in names if "." not in name and "/" not in name]
        return frozenset(" ".join(last).encode().split())

    def with_hip_name(self, hip_name: str) -> Iterator[Symbol]:
        """The symbols that become this name."""
        return (
            symbol for symbol in self.mentioning(hip_name.rpartition("::")[2]) if symbol.hip_name == hip_name
        )

    def mentioning(self, *words: str) -> Iterator[Symbol]:
        """The symbols whose rows hold one of these words. Only those rows are resolved."""
        tables = (table.lines.items() for table in self._tables)
        names = {name: None for rows in tables for word in words for name, line in rows if word in line}
        return filter(None, map(self._lookup, names))

    def is_hip_name(self, name: str) -> bool:
        """Whether this is the equivalent of some CUDA name, and no CUDA name itself."""
        return name in self._hip_names and name not in self._names

    def suggest(self, name: str) -> list[str]:
        """Up to five names that look like this one, the likeliest first."""
        from difflib import get_close_matches

        wanted = name.lower()
        pieces = {wanted[start : start + 4] for start in range(max(len(wanted) - 3, 1))}
        spellings = {known.lower(): known for known in self._names if abs(len(known) - len(name)) <= 6}
        # Counting shared pieces first spares difflib, which is slow, most of the catalog.
        likely = sorted(spellings, key=lambda known: -sum(map(known.__contains__, pieces)))[:200]
        near = [spellings[known] for known in get_close_matches(wanted, likely, n=5, cutoff=0.7)]
        return list(dict.fromkeys([*self._qualified.get(name, ()), *near]))[:5]

    @cached_property
    def _names(self) -> dict[str, None]:
        return dict.fromkeys(name for table in self._tables for name in table.lines)

    @cached_property
    def _qualified(self) -> dict[str, list[str]]:
        by_last_component = defaultdict(list)
        for name in self._names:
            if "::" in name:
                by_last_component[name.rpartition(":")[2]].append(name)
        return by_last_component

    @cached_property
    def _hip_names(self) -> set[str]:
        rows = (table.row(name) for table in self._tables for name in table.lines)
        return {row["twin"] for row in rows if "twin" in row and row.get("kind") != Kind.FIELD}

    def _lookup(self, name: str) -> Symbol | None:
        if name not in self._symbols:
            self._symbols[name] = self._merge_layers(name)
        return self._symbols[name]

    def _merge_layers(self, name: str) -> Symbol | None:
        tables = [table for table in self._tables if name in table.lines]
        if not tables:
            return None
        row: Row = {}
        for table in tables:
            row = {column: row[column] for column in _CUDA_COLUMNS if column in row} | table.row(name)
            if table in self._of_compat:
                row |= {"status": Status.COMPAT, "compat": f"{table.path.parent.name}/{table.path.stem}.h"}
        return self._resolve(row, library=self._library_of(name, tables[0]))

    def _library_of(self, name: str, first: Table) -> str:
        if first in self._libraries:
            return first.path.stem
        scope = self._lookup(name.rpartition("::")[0]) if "::" in name else None
        if scope:
            return scope.library
        return "device" if first in self._of_compat else "user"

    def _resolve(self, row: Row, library: str) -> Symbol:
        name = row["name"]
        status = Status(row.get("status") or _implied_status(row))
        kind = Kind.HEADER if is_header(name) else Kind(row.get("kind", Kind.FUNCTION))
        hip_name = self._unchanged(name, kind) if status is Status.SAME else row.get("twin", "")
        since, advice = row.get("since"), row.get("advice", "")
        if since and parse_version(since) > self._version and status is not Status.UNSUPPORTED:
            status = Status.UNSUPPORTED
            advice = f"ROCm {since} has {hip_name}: target it with --rocm {since}. {advice}".rstrip()
        supported = status is not Status.UNSUPPORTED
        return Symbol(
            name=name,
            kind=kind,
            library=library,
            hip_name=hip_name if supported else None,
            status=status,
            compat=row.get("compat") if supported else None,
            header=row.get("header") if supported else None,
            since=since,
            feature=row.get("feature", ""),
            advice=advice,
            declared_in=row.get("declared_in", ""),
            declaration=row.get("declaration", ""),
            hip_declaration=row.get("twin_declaration", "") if supported else "",
        )

    def _unchanged(self, name: str, kind: Kind) -> str:
        """The equivalent of a name that keeps its spelling, in a namespace that may not."""
        scope, _, member = name.rpartition("::")
        if not scope or kind is Kind.FIELD:
            return member
        owner = self._lookup(scope)
        return f"{owner.hip_name}::{member}" if owner and owner.hip_name else name


def _implied_status(row: Row) -> Status:
    if "twin" not in row:
        return Status.UNSUPPORTED
    if "compat" in row:
        return Status.COMPAT
    return Status.SAME if row["twin"] == row["name"] else Status.RENAMED


def _is_inert(line: str) -> bool:
    """Whether a generated row asks for nothing: HIP has the name as it is, everywhere."""
    # After the status: no equivalent, since, compat, header or feature. Then two cells about CUDA alone.
    _, plain, rest = line.partition("\tsame\t\t\t\t\t\t")
    return bool(plain) and rest.count("\t") < 2


def _roc_files(libs: str) -> list[Path]:
    if libs == "hip":
        return []
    files = {path.stem: path for path in sorted(_ROC.glob("*.tsv"))}
    chosen = files if libs == "roc" else libs.split(",")
    if unknown := [name for name in chosen if name not in files]:
        raise InputError(f"unknown libraries {', '.join(unknown)}: choose hip, roc, or {', '.join(files)}")
    return [files[name] for name in chosen]
