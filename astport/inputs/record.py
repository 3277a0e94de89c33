"""The record in `.astport/` of what astport wrote. Its paths are relative, so it can be committed."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from astport.model.errors import InputError
from astport.model.plan import STATE_FOLDER

FORMAT_VERSION = 1
RECORD_NAME = f"{STATE_FOLDER}/state.json"

_DIGEST = re.compile(r"[0-9a-f]{32}")


class Entry(NamedTuple):
    """One output. Contents are given by their `digest`."""

    source: str | None  # from the folder that holds `.astport/`; None for a generated file
    base: str | None  # the translation that the output was last brought up to; None before the first write
    # Set while a write is under way, so that a run that is killed leaves the facts behind.
    next_base: str | None = None
    next_content: str | None = None  # differs from `next_base` by the hand edits


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def read_record(folder: str) -> dict[str, Entry]:
    """The entries by output path. A folder with no record has none."""
    path = os.path.join(folder, RECORD_NAME)
    try:
        with open(path, "rb") as file:
            record = json.load(file)
        if record["version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {record['version']}, and this astport reads version "
                f"{FORMAT_VERSION}. Upgrade astport"
            )
        return {_inside(name): _entry(fields) for name, fields in record["outputs"].items()}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError(
            f"{path} is damaged. Restore it from version control, or delete it: astport then takes over "
            "the outputs that are up to date and leaves the others alone"
        ) from None


def _inside(name: str) -> str:
    if "\0" in name or {"", ".", ".."} & set(name.split("/")):
        raise ValueError(name)
    return name


def _entry(fields: Mapping[str, str]) -> Entry:
    entry = Entry(*map(fields.get, Entry._fields))
    is_path = isinstance(entry.source, str) and "\0" not in entry.source
    if (entry.source and not is_path) or not all(map(_DIGEST.fullmatch, filter(None, entry[1:]))):
        raise ValueError(entry)
    return entry


def record_text(entries: Mapping[str, Entry]) -> bytes:
    outputs = {
        name: {field: value for field, value in entry._asdict().items() if value}
        for name, entry in sorted(entries.items())
    }
    return json.dumps({"version": FORMAT_VERSION, "outputs": outputs}, indent=1).encode() + b"\n"


def written_copies(folder: str) -> list[str]:
    """The files below a folder that astport made, as opposed to those that it changed in place."""
    with suppress(InputError):  # A run that writes there will say so.
        record = read_record(folder)
        return [os.path.join(folder, name) for name, entry in record.items() if entry.source != name]
    return []
