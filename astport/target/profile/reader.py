"""Reads a profile's TOML, and hipify_torch's custom maps. A mistake gets an error that names its place."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from astport.model.errors import InputError, reading
from astport.model.options import Options
from astport.model.paths import MAPPINGS
from astport.target.profile.naming import Naming
from astport.target.profile.profile import PLACEHOLDER, Profile

SHIPPED = MAPPINGS / "profiles"

_Reader = Callable[[Any], Any]


def load_profile(options: Options) -> Profile:
    """The profile that the options name, with their own `libs` and `mappings` laid over it."""
    profile = Profile(**_read(_locate(options.profile, Path()), ())) if options.profile else Profile()
    maps = [path for path in options.mappings if path.suffix.lower() == ".json"]
    return replace(
        profile,
        files=(*profile.files, *profile.mappings, *options.mappings),
        libs=options.libs or profile.libs,
        mappings=(*profile.mappings, *(path for path in options.mappings if path not in maps)),
        substitutions={old: new for path in maps for old, new in _read_custom_map(path).items()},
    )


def _locate(name: str, folder: Path) -> Path:
    if "/" in name or "." in name:
        return Path(os.path.abspath(folder / name))
    shipped = sorted(path.stem for path in SHIPPED.glob("*.toml"))
    if name not in shipped:
        raise InputError(f"there is no profile {name!r}: choose {', '.join(shipped)}, or a .toml file")
    return SHIPPED / f"{name}.toml"


@contextmanager
def _text_of(path: Path) -> Iterator[str]:
    """A file's text. A ValueError in the block becomes an InputError about that file."""
    with reading(path):
        yield path.read_bytes().decode("utf-8-sig")


def _read_custom_map(path: Path) -> dict[str, str]:
    import json

    with _text_of(path) as text:
        document = json.loads(text)
        if not isinstance(document, dict) or "custom_map" not in document:
            raise ValueError('expected {"custom_map": {"old": "new"}}')
        return dict(_table(_matching("(?s).+", "some text"), _TEXT)(document["custom_map"]))


def _read(path: Path, extenders: tuple[Path, ...]) -> dict[str, Any]:
    """A profile's fields. Its lists and tables add to those of the profile that it extends."""
    import tomllib

    with _text_of(path) as text:
        if path in extenders:
            raise ValueError("this profile extends itself")
        fields = _fields(tomllib.loads(text), _READERS)
    fields["files"] = (path,)
    for name in {"mappings", "stand_ins"} & fields.keys():
        fields[name] = tuple(path.parent / each for each in fields[name])
    base = (
        _read(_locate(fields.pop("extends"), path.parent), (*extenders, path)) if "extends" in fields else {}
    )
    for name in base.keys() & fields.keys() - {"naming"}:
        if isinstance(base[name], tuple):
            fields[name] = base[name] + fields[name]
        elif isinstance(base[name], dict):
            fields[name] = base[name] | fields[name]
    return base | fields


def _fields(table: object, readers: Mapping[str, _Reader]) -> dict[str, Any]:
    fields = {}
    for key, value in _of_type(dict, "a table")(table).items():
        if key not in readers:
            raise ValueError(f"unknown key {key!r}; the keys are {', '.join(readers)}")
        try:
            fields[key.replace("-", "_")] = readers[key](value)
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from None
    return fields


def _of_type(kind: type, expected: str) -> _Reader:
    def read(value: object) -> object:
        if not isinstance(value, kind):
            raise ValueError(f"expected {expected}, not {value!r}")
        return value

    return read


def _matching(pattern: str, expected: str) -> _Reader:
    def read(value: object) -> object:
        if not isinstance(value, str) or not re.fullmatch(pattern, value, re.ASCII):
            raise ValueError(f"expected {expected}, not {value!r}")
        return value

    return read


def _list(item: _Reader) -> _Reader:
    return lambda value: tuple(map(item, _of_type(list, "a list")(value)))


def _table(key: _Reader, item: _Reader) -> _Reader:
    return lambda value: {key(old): item(new) for old, new in _of_type(dict, "a table")(value).items()}


def _expression(value: object) -> object:
    # An argument stays where it is written, so that the other passes can still port it.
    numbers = [0, *map(int, PLACEHOLDER.findall(_LINE(value)))]
    if numbers != sorted(set(numbers)):
        raise ValueError(f"{value!r} must use the arguments $1, $2... in their order, each at most once")
    return value


def _name_parts(value: object) -> object:
    return tuple(_table(_NAME_PART, _NAME_PART)(value).items())


_TEXT = _of_type(str, "some text")
_LINE = _matching(r"[^\r\n\0]+", "a line of text")
_WORD = _matching(r"[A-Za-z_]\w*", "an identifier")
_NAME = _matching(r"[A-Za-z_]\w*(::[A-Za-z_]\w*)*", "a C++ name")
_HEADER = _matching(r'[^<>"\r\n]+', "a header's name, without quotes or brackets")
_NAME_PART = _matching(r"[\w+-]+", "a part of a file's name")
_NAMING: dict[str, _Reader] = {
    "stem": _name_parts,
    "folders": _name_parts,
    "subfolder": _NAME_PART,
    "guards": _of_type(bool, "true or false"),
}
_READERS: dict[str, _Reader] = {
    "extends": _LINE,
    "libs": _matching(r"\w+(,\w+)*", 'hip, roc, or some roc libraries, such as "rocblas,rocsparse"'),
    "mappings": _list(_LINE),
    "amd-macros": _list(_WORD),
    "renames": _table(_NAME, _NAME),
    "calls": _table(_NAME, _expression),
    "includes": _table(_HEADER, _HEADER),
    "renamed-includes": _list(_HEADER),
    "runtime-words": _list(_WORD),
    "hardware-widths": _list(_NAME),
    "warp-helpers": _table(_NAME, _NAME),
    "wavefront-functions": _list(_NAME),
    "fence": _list(_LINE),
    "naming": lambda value: Naming(**_fields(value, _NAMING)),
    "standard": _matching(r"(c|gnu)\+\+\w\w", "a standard such as c++17"),
    "package-headers": _list(_matching(r"\w+/.+", "a package and a folder in it, such as torch/include")),
    "heavy-headers": _list(_HEADER),
    "hipified-headers": _list(_matching(r"\w[\w/*.]*\w", "a glob such as lib/**/*.h")),
    "harmless-errors": _list(_LINE),
    "stand-ins": _list(_LINE),
}
