"""The record in `.astport/` of what astport wrote. It is made to be committed, and merged by git.

It is one file, so that `git commit -a` misses none of it. Each line of a translation has a row, so that git
merges two branches' records as it merges their outputs. The row is only a checksum: a merge needs the text of
no line that both sides have changed.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import zlib
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, compress, count, pairwise, repeat
from typing import Any, NamedTuple

from astport.model.errors import InputError
from astport.model.plan import STATE_FOLDER

FORMAT_VERSION = 2
RECORD_NAME = f"{STATE_FOLDER}/state.json"
PENDING_NAME = f"{STATE_FOLDER}/pending.json"
BASES_OF_VERSION_1 = f"{STATE_FOLDER}/base"
DIGEST = re.compile(r"[0-9a-f]{32}")

_HEAD = b'{"version": %d, "rows": [' % FORMAT_VERSION
_ROW = re.compile(rb'^(?:\d+|\[\d.*|\{"[a-z]+": .*\}),(?=\r?$)', re.MULTILINE)
# The part of a conflict in diff3's style that neither branch has any more.
_COMMON_ANCESTOR = re.compile(rb"^\|{7} .*?^={7}", re.MULTILINE | re.DOTALL)
_LEAST_LIKENESS = 0.5  # as for git's renames

Read = Callable[[str], bytes | None]  # a file by its name from the folder that holds `.astport/`


class Step(NamedTuple):
    """Some text that a port in place kept, and the edit that follows it."""

    kept: bytes
    cuda: bytes = b""
    hip: bytes = b""
    rank: int = 0


Hunk = tuple[Step, ...]  # whole lines, which no fix leaves


class Entry(NamedTuple):
    """The translation that an output was last brought up to."""

    source: str | None  # from the folder that holds `.astport/`; None for a generated file
    lines: tuple[int | Hunk, ...] = ()  # their `checksums`; only a port in place has hunks
    commands: tuple[str, ...] = ()  # a database has these instead: its entries as JSON, in relocatable form


class Pending(NamedTuple):
    """A write that is under way, so that a run which is killed leaves the facts behind."""

    entry: Entry
    content: str | None  # the digest of what is being written; None if no file is there before
    donor: tuple[str, str] | None = None  # the output whose hand edits it takes over, and that one's digest


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def checksums(content: bytes) -> tuple[int, ...]:
    """One for each line, whatever its line end, and one for what follows the last line end."""
    return tuple(map(zlib.crc32, content.replace(b"\r\n", b"\n").split(b"\n")))


def likest(content: bytes, entries: Mapping[str, Entry]) -> str | None:
    """The entry that shares most lines with a text, if they are enough to take one for the other, renamed."""
    lines = set(checksums(content)) if entries else set()

    def likeness(name: str) -> float:
        theirs = set(flattened(entries[name].lines))
        return len(lines & theirs) / max(len(lines), len(theirs))

    best = max(sorted(entries), key=likeness, default=None)
    return best if best and likeness(best) >= _LEAST_LIKENESS else None


def flattened(lines: Iterable[int | Hunk]) -> Iterator[int]:
    for each in lines:
        if isinstance(each, int):
            yield each
        elif text := b"".join(step.kept + step.hip for step in each):
            yield from checksums(text.removesuffix(b"\n"))


def read_file(folder: str, name: str) -> bytes | None:
    path = os.path.join(folder, name)
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_record(folder: str, read: Read | None = None) -> dict[str, Entry]:
    """The entries by output path, with those of the writes that a stopped run has made."""
    read = read or partial(read_file, folder)
    entries = saved_entries(folder, read)
    for name, (entry, content, donor) in pending_writes(folder, read).items():
        current = read(name)
        # In doubt the older entry stands: a merge then finds the same change on both sides.
        if current is not None and content in (None, digest(current)):
            entries[name] = entry
            if donor and donor[0] in entries and digest(given := read(donor[0]) or b"") == donor[1]:
                entries[donor[0]] = entries[donor[0]]._replace(lines=checksums(given))
    return entries


def saved_entries(folder: str, read: Read, only: Container[str] | None = None) -> dict[str, Entry]:
    """`only` spares reading the bases of version 1 for the other outputs."""
    if (text := read(RECORD_NAME)) is None:
        return {}
    path = os.path.join(folder, RECORD_NAME)
    with _or_damaged(path):
        record = _parsed(text)
        if record["version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {record['version']}, and this astport reads version "
                f"{FORMAT_VERSION}. Upgrade astport"
            )
        if record["version"] == 1:
            outputs = (each for each in record["outputs"].items() if only is None or each[0] in only)
            return {name: _of_version_1(_inside(name), fields, read) for name, fields in outputs}
        return {head["output"]: entry for head, entry in _blocks(record["rows"])}


def pending_writes(folder: str, read: Read) -> dict[str, Pending]:
    if (text := read(PENDING_NAME)) is None:
        return {}
    with _or_damaged(os.path.join(folder, PENDING_NAME)):
        return {
            head["output"]: Pending(entry, head["content"], head["donor"] and tuple(head["donor"]))
            for head, entry in _blocks(json.loads(text)["rows"])
        }


@contextmanager
def _or_damaged(path: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise InputError(
            f"{path} is damaged. Restore it from version control (of a merge conflict, take either side), or "
            "delete it: astport then takes over the outputs that are up to date and leaves the others alone"
        ) from None


def _parsed(text: bytes) -> Any:
    """Of a conflict that git has marked, both sides count, as they do after a merge by union."""
    try:
        return json.loads(text)
    except ValueError:
        if _HEAD not in text or b"\nnull]}" not in text:
            raise
        return json.loads(b"".join([_HEAD, *_ROW.findall(_COMMON_ANCESTOR.sub(b"", text)), b"null]}"]))


def is_as_written(record: bytes) -> bool:
    """Whether a record is of this version, with nothing in it that a merge has marked or left of another."""
    return record.startswith(_HEAD) and b"\n<<<<<<< " not in record and b"\n " not in record


def _blocks(rows: list[Any]) -> Iterator[tuple[dict[str, Any], Entry]]:
    """Each output's head and entry. A merge may leave rows after a block's end, with that end once more."""
    blocks: dict[str, tuple[dict[str, Any], list[Any]]] = {}
    objects = compress(count(), map(isinstance, rows, repeat(dict)))
    marks = [at for at in objects if "command" not in rows[at]]
    for start, end in pairwise(marks):
        if "output" in (head := rows[start]):
            blocks[_inside(head["output"])] = head, rows[start + 1 : end]
        elif block := blocks.get(rows[end].get("end")):
            block[1].extend(rows[start + 1 : end])
    for name, (head, body) in blocks.items():
        salt = _salt(name)
        lines = [row ^ salt if type(row) is int else _hunk(row) for row in body if type(row) is not dict]
        objects_too = body if len(lines) < len(body) else ()
        commands = (json.dumps(row["command"]) for row in objects_too if type(row) is dict)
        yield head, Entry(_source(head), tuple(lines), tuple(dict.fromkeys(commands)))


def _hunk(row: list[Any]) -> Hunk:
    return tuple(
        Step(kept.encode("latin-1"), cuda.encode("latin-1"), hip.encode("latin-1"), int(rank))
        for kept, cuda, hip, rank in row[1:]
    )


def _of_version_1(name: str, fields: Mapping[str, str], read: Read) -> Entry:
    """Version 1 named each translation by its digest, and kept a copy of it in `base/`."""
    source, current = _source(fields), read(name)
    is_written = current is not None and (
        digest(current) == fields.get("next_content") or "base" not in fields
    )
    key = fields.get("next_base" if is_written and "next_base" in fields else "base")
    if key is None or source == name:
        return Entry(source)
    if not DIGEST.fullmatch(key):
        raise ValueError(key)
    copies = (read(f"{BASES_OF_VERSION_1}/{key}"), current, current and current.replace(b"\r\n", b"\n"))
    base = next((each for each in copies if each is not None and digest(each) == key), None)
    if base is not None and source is None and name.endswith("_commands.json"):
        return Entry(None, commands=tuple(map(json.dumps, json.loads(base))))
    return Entry(source, () if base is None else checksums(base))


def _inside(name: str) -> str:
    if "\0" in name or {"", ".", ".."} & set(name.split("/")):
        raise ValueError(name)
    return name


def _source(fields: Mapping[str, Any]) -> str | None:
    source = fields.get("source")
    if source is not None and (not isinstance(source, str) or "\0" in source):
        raise ValueError(source)
    return source


def _salt(name: str) -> int:
    """No two outputs share a row, or git would weave two new blocks into one another."""
    return zlib.crc32(os.fsencode(name))


def record_text(entries: Mapping[str, Entry]) -> bytes:
    return _text(_rows(name, entries[name]) for name in sorted(entries))


def pending_text(writes: Mapping[str, Pending]) -> bytes:
    return _text(
        _rows(name, each.entry, content=each.content, donor=each.donor) for name, each in writes.items()
    )


def _text(blocks: Iterable[Iterable[str]]) -> bytes:
    rows = ",\n".join([*chain.from_iterable(blocks), "null"])
    return b"%s\n%s]}\n" % (_HEAD, rows.encode())


def _rows(name: str, entry: Entry, **more: object) -> list[str]:
    salt = _salt(name)
    head = json.dumps({"output": name, "source": entry.source, **more})
    lines = [str(line ^ salt) if isinstance(line, int) else _hunk_row(line, salt) for line in entry.lines]
    commands = [f'{{"command": {command}}}' for command in entry.commands]
    return [head, *lines, *commands, json.dumps({"end": name})]


def _hunk_row(hunk: Hunk, salt: int) -> str:
    return json.dumps([salt, *([*(text.decode("latin-1") for text in step[:3]), step.rank] for step in hunk)])


def written_copies(folder: str) -> list[str]:
    """The files below a folder that astport made, as opposed to those that it changed in place."""
    with suppress(InputError):  # A run that writes there will say so.
        record = read_record(folder)
        return [os.path.join(folder, name) for name, entry in record.items() if entry.source != name]
    return []
