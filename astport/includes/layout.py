"""Where each file of a port goes."""

from __future__ import annotations

import os
from dataclasses import dataclass

from astport.port_plan import COMPAT_FOLDER, STATE_FOLDER


@dataclass(frozen=True)
class Layout:
    """The `in-place` layout. The others change what they must."""

    root: str
    out: str

    def copy_of(self, source: str) -> str:
        """Where a file goes if it needs a copy."""
        return source

    def place_of(self, path: str) -> str:
        """Where the port finds an unchanged file, or an include folder."""
        return path

    def holds(self, path: str) -> bool:
        return f"{path}/".startswith(self.root.rstrip("/") + "/")

    @property
    def compat_folder(self) -> str:
        return f"{self.out}/{COMPAT_FOLDER}"

    @property
    def database_folder(self) -> str:
        """Not the root itself, where the project may keep a database of its own."""
        return f"{self.out}/{STATE_FOLDER}"


class Mirror(Layout):
    def copy_of(self, source: str) -> str:
        return _as_hip(self.place_of(source))

    def place_of(self, path: str) -> str:
        if not self.holds(path):
            return path
        return f"{self.out}/{path[len(self.root) :].lstrip('/')}".rstrip("/")

    @property
    def database_folder(self) -> str:
        return self.out


class Beside(Layout):
    def copy_of(self, source: str) -> str:
        stem, suffix = os.path.splitext(source)
        return _as_hip(source) if suffix == ".cu" else f"{stem}_hip{suffix}"


def _as_hip(path: str) -> str:
    return path.removesuffix(".cu") + ".hip" if path.endswith(".cu") else path


def layout_for(name: str, root: str, out: str) -> Layout:
    if name == "mirror":
        return Mirror(root, os.path.abspath(out))
    return (Beside if name == "beside" else Layout)(root, root)
