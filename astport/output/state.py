"""The `.astport/` folder: the record, and a copy of each last translation to merge against."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from astport.inputs.record import RECORD_NAME, Entry, digest, read_record, record_text
from astport.model.errors import InputError
from astport.model.plan import STATE_FOLDER
from astport.output.destination import Destination
from astport.rewriter.files import draft_of, write_atomically

_BASES = f"{STATE_FOLDER}/base"
# Git often ignores a database, so after a pull this checkout's own may be older than the record's.
_LOCAL_DATABASE = f"{STATE_FOLDER}/database.digest"
_GIT_FILES = {
    # A base is known by its digest, so git must not convert its line ends.
    f"{STATE_FOLDER}/.gitattributes": b"base/* -text -diff linguist-generated\n",
    # These belong to one checkout.
    f"{STATE_FOLDER}/.gitignore": b"/compile_commands.json\n/database.digest\n",
}


class State:
    def __init__(self, destination: Destination) -> None:
        self._destination = destination
        for name in (RECORD_NAME, _BASES, _LOCAL_DATABASE, *_GIT_FILES):
            if not destination.is_safe(name):
                raise InputError(f"{destination.path(name)} is reached through a symbolic link")
        self.entries = read_record(destination.folder)

    def save(self, entries: Mapping[str, Entry], translations: Mapping[str, bytes]) -> None:
        """Stores the bases that the entries name, and only then the record."""
        for key in _bases_of(entries).intersection(translations) - self._stored():
            self._write(f"{_BASES}/{key}", translations[key])
        if entries != self.entries:
            for name, content in _GIT_FILES.items():
                if not os.path.exists(self._destination.path(name)):
                    self._write(name, content)
            self._write(RECORD_NAME, record_text(entries))
            self.entries = dict(entries)

    def wrote_database(self, translation: bytes) -> bool:
        """Whether this is the database that astport last made in this checkout."""
        return self._destination.read(_LOCAL_DATABASE) == digest(translation).encode()

    def note_database(self, translation: bytes) -> None:
        if not self.wrote_database(translation):
            self._write(_LOCAL_DATABASE, digest(translation).encode())

    def sweep(self) -> None:
        """Removes the bases that nothing names, and what a killed run left."""
        unused = [f"{_BASES}/{key}" for key in self._stored() - _bases_of(self.entries)]
        for name in (*unused, draft_of(RECORD_NAME)):
            with suppress(OSError):
                os.unlink(self._destination.path(name))

    def _stored(self) -> set[str]:
        try:
            return set(os.listdir(self._destination.path(_BASES)))
        except OSError:
            return set()

    def _write(self, name: str, content: bytes) -> None:
        write_atomically(self._destination.path(name), content)


def stored_base(folder: str, key: str | None) -> bytes | None:
    """The translation with this digest, if it is there and whole."""
    path = Path(folder, _BASES, key or "")
    with suppress(OSError):
        if path.is_file() and digest(content := path.read_bytes()) == key:
            return content
    return None


def _bases_of(entries: Mapping[str, Entry]) -> set[str]:
    """A file that is changed in place needs none, once it is written: git has its past."""
    bases = [entry.base for name, entry in entries.items() if entry.source != name]
    return set(filter(None, [*bases, *(entry.next_base for entry in entries.values())]))
