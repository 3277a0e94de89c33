"""Decides what becomes of each output, from the plan, the record and what is on disk. Writes nothing."""

from __future__ import annotations

import os
from collections.abc import Iterable
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from astport.errors import InputError
from astport.port_plan import STATE_FOLDER, Plan, Verdict
from astport.project.git import conflict_lines, merge_three_ways
from astport.project.outputs import Destination, Output
from astport.project.portable import PortableDatabase
from astport.project.state import State, stored_base
from astport.record import Entry, digest


class Action(Enum):
    NONE = auto()  # up to date
    WRITE = auto()
    MERGE = auto()  # written with its hand edits
    CONFLICT = auto()
    MOVE = auto()  # the database, which changes only in where the checkout lies
    FOREIGN = auto()  # something that astport did not write is in the way
    REMOVE = auto()
    KEEP = auto()  # no longer needed, but edited


class Change(NamedTuple):
    name: str
    path: Path
    action: Action
    current: bytes | None  # None: no file
    content: bytes | None
    source: str | None = None
    base: bytes | None = None  # the translation that `content` is up to; None leaves the record as it is


class Survey:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.destination = Destination(plan)
        self.state = State(self.destination)
        recorded = self.state.entries
        self._interrupted = {name: entry for name, entry in recorded.items() if entry.next_base}
        self.entries = recorded | {name: self._settled(name) for name in self._interrupted}
        # Half-ported sources give another plan, so an interrupted run in place is finished as it began.
        self._resuming = any(
            entry.source == name and self.entries[name].base == entry.next_base
            for name, entry in self._interrupted.items()
        )
        self.changes = [self._change(output) for output in self.destination.outputs.values()]
        self.changes += self._leftovers()

    def _settled(self, name: str) -> Entry:
        """The entry of a file that a run was about to write when it was stopped."""
        entry = self._interrupted[name]
        current = self._read(name)
        # In doubt the older base stands: a merge then finds the same change on both sides.
        written = current is not None and (digest(current) == entry.next_content or not entry.base)
        return Entry(entry.source, entry.next_base if written else entry.base)

    def _read(self, name: str) -> bytes | None:
        """A file in the form that the record knows it by."""
        current = self.destination.read(name)
        output = self.destination.outputs.get(name)
        if current is not None and output and output.is_database:
            return PortableDatabase(self._plan, output.content).strip(current)
        return current

    def _change(self, output: Output) -> Change:
        current = self.destination.read(output.name)
        if output.in_place:
            return self._in_place(output, current)
        if output.is_database:
            return self._database(output, current)
        return self._copy(output, current)

    def _in_place(self, output: Output, current: bytes | None) -> Change:
        content = output.content
        if current is None or current not in (output.original, content):
            raise InputError(f"{output.path} changed while it was being translated. Run astport again")
        entry = self._interrupted.get(output.name)
        if self._resuming and entry and digest(current) in (entry.base, entry.next_base):
            content = stored_base(self.destination.folder, entry.next_base) or content
        if content == current:
            return Change(output.name, output.path, Action.NONE, current, content)
        return Change(output.name, output.path, Action.WRITE, current, content, output.source, content)

    def _database(self, output: Output, current: bytes | None) -> Change:
        portable = PortableDatabase(self._plan, output.content)
        planned = output._replace(content=portable.strip(output.content))
        if output.name.startswith(f"{STATE_FOLDER}/"):  # Local to one checkout, and nobody's to edit.
            change = Change(output.name, output.path, Action.MOVE, None, planned.content)
        else:
            change = self._copy(planned, current and portable.strip(current))
        content = portable.restore(change.content or b"")
        # Projects keep a database out of version control, so a clone without one is not stale either.
        if change.action in (Action.NONE, Action.MOVE) or current is None:
            change = change._replace(action=Action.NONE if content == current else Action.MOVE)
        return change._replace(current=current, content=content)

    def _copy(self, output: Output, current: bytes | None) -> Change:
        def change(action: Action, content: bytes, base: bytes | None = output.content) -> Change:
            return Change(output.name, output.path, action, current, content, output.source, base)

        entry = self.entries.get(output.name)
        if entry is None or entry.source == output.name:
            if current is None:
                return change(Action.WRITE, output.content)
            is_same = current == output.content and output.name not in self.destination.sources
            return change(Action.NONE, current) if is_same else self._in_the_way(output, current)
        if current == output.content:
            return change(Action.NONE, current)
        if current is None or digest(current) == entry.base:
            return change(Action.WRITE, output.content)
        if entry.source != output.source and self._has_source(entry):
            return self._in_the_way(output, current)  # The edited port of another file.
        if conflict_lines(current):
            return change(Action.CONFLICT, current, base=None)
        if digest(output.content) == entry.base:
            return change(Action.NONE, current)
        # With its base lost, the whole file is one conflict.
        merged = merge_three_ways(
            current, stored_base(self.destination.folder, entry.base) or b"", output.content
        )
        if merged is None:
            return change(Action.CONFLICT, current, base=None)
        if conflict_lines(merged):
            return change(Action.CONFLICT, merged)
        return change(Action.NONE if merged == current else Action.MERGE, merged)

    def _in_the_way(self, output: Output, current: bytes) -> Change:
        action = Action.NONE if current == output.content else Action.FOREIGN
        return Change(output.name, output.path, action, current, current)

    def _has_source(self, entry: Entry) -> bool:
        return bool(entry.source) and os.path.lexists(
            os.path.normpath(self.destination.path(entry.source or ""))
        )

    def _leftovers(self) -> list[Change]:
        """What earlier runs wrote and nothing needs now. A run may cover only a part of the project."""
        sources = self.destination.sources
        others = {name: entry for name, entry in self.entries.items() if name not in self.destination.outputs}
        copies = {
            name: entry for name, entry in others.items() if entry.source != name and name not in sources
        }
        orphans = [name for name, entry in copies.items() if entry.source and not self._has_source(entry)]
        planned = {name: sources[entry.source] for name, entry in copies.items() if entry.source in sources}
        elsewhere = [n for n, e in copies.items() if e.source and n not in planned and n not in orphans]
        # Another root gives other names, and a part of a project often has another root.
        renamed = [name for name, file in planned.items() if file.output and not elsewhere]
        spare = [name for name, entry in copies.items() if not entry.source]
        spare += (
            n for n, file in planned.items() if not file.output and file.verdict is not Verdict.EXCLUDED
        )

        retired = [self._retire(name) for name in {*orphans, *renamed}]
        gone = {change.name for change in retired if change.action is Action.REMOVE}
        unused = self._unused(spare, others.keys() - gone - set(spare))
        return sorted([*retired, *map(self._retire, unused)], key=lambda change: change.name)

    def _unused(self, names: Iterable[str], survivors: Iterable[str]) -> set[str]:
        """Those of `names` that no file which stays can include."""
        unused = set(names)
        if not unused:
            return unused
        texts = [change.content for change in self.changes] + [file.ported for file in self._plan.files]
        texts += map(self.destination.read, survivors)
        while texts:
            text = b"\n".join(filter(None, texts))
            used = {name for name in unused if os.fsencode(os.path.basename(name)) in text}
            unused -= used
            texts = [self.destination.read(name) for name in used]
        return unused

    def _retire(self, name: str) -> Change:
        path = self._plan.out / name
        if not self.destination.is_safe(name) or os.path.isdir(path):
            return Change(name, path, Action.KEEP, None, None)
        current = self.destination.read(name)
        if current is None or digest(current) == self.entries[name].base:
            return Change(name, path, Action.REMOVE, current, None)
        return Change(name, path, Action.KEEP, current, current)
