"""Decides what becomes of each output, from the plan, the record and what is on disk. Writes nothing."""

from __future__ import annotations

import re
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from astport.inputs.record import Entry, digest
from astport.model.errors import InputError
from astport.model.plan import STATE_FOLDER, Plan
from astport.output.destination import Destination, Output
from astport.output.git import conflict_lines, merge_three_ways
from astport.output.leftovers import leftovers
from astport.output.relocatable import PortableDatabase
from astport.output.state import State, stored_base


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
            stripped = current and portable.strip(current)
            is_outdated = stripped and stripped != planned.content and self.state.wrote_database(stripped)
            change = self._copy(planned, None if is_outdated else stripped)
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
        if entry.source != output.source and self.destination.has_source(entry.source):
            return self._in_the_way(output, current)  # The edited port of another file.
        if conflict_lines(current):
            return change(Action.CONFLICT, current, base=None)
        if digest(output.content) == entry.base:
            return change(Action.NONE, current)
        if digest(current.replace(b"\r\n", b"\n")) == entry.base:  # git changed the line ends
            return change(Action.WRITE, b"\r\n".join(re.split(rb"\r?\n", output.content)))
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

    def _leftovers(self) -> list[Change]:
        texts = [change.content for change in self.changes] + [file.ported for file in self._plan.files]
        return [
            Change(name, self._plan.out / name, Action.KEEP, current, current)
            if keep
            else Change(name, self._plan.out / name, Action.REMOVE, current, None)
            for name, current, keep in leftovers(self.destination, self.entries, filter(None, texts))
        ]
