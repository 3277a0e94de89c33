"""Remembers work between runs. Whatever is missing or damaged is simply done again."""

from __future__ import annotations

import os
import pickle
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from astport.model.errors import SetupError
from astport.model.paths import MAPPINGS, PACKAGE, cache_home
from astport.model.stamps import digest, key_of, stamp

SIZE_LIMIT = 2 << 30
# What a concurrent run may be reading is spared, even if the cache is over its limit until later.
_SPARED_SECONDS = 600
_FRESH_SECONDS = 60  # a use this soon after the last is not noted

Result = TypeVar("Result")


def program_digest() -> str:
    """Changes with astport's own code and catalog, so a working copy needs no new version number."""
    return key_of(tree_digest(PACKAGE), tree_digest(MAPPINGS))


@cache
def tree_digest(root: Path) -> str:
    stamps = []
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        stamps += [stamp(os.path.join(folder, name)) for name in sorted(names)]
    return key_of(stamps)


class CacheError(SetupError):
    """A file that the run needs could not be put into the cache, or is no longer there."""


class Cache:
    """A folder of files named by key. Each appears atomically, so concurrent runs need no lock."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.has_grown = False
        self._deposited: set[str] = set()

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}"

    def load(self, key: str) -> Any:
        try:
            with open(self.path(key), "rb", buffering=0) as file:
                checksum, data = file.read(4), file.read()
                _note_use(file.fileno())
        except OSError:
            return None
        with suppress(AttributeError, ImportError, TypeError):  # from another version of astport
            return pickle.loads(data) if checksum == _checksum(key, data) else None
        return None

    def store(self, key: str, value: object) -> bytes:
        """Returns the value's pickle, whether or not there was room for it."""
        data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        with suppress(CacheError):
            self.write(key, _checksum(key, data), data)
        return data

    def deposit(self, value: object) -> str:
        """The key of a value that the run cannot do without. Equal values get one key."""
        data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        key = digest(data)
        if key not in self._deposited:  # many units give a header the same nodes
            self.write(key, _checksum(key, data), data)
            self._deposited.add(key)
        return key

    def withdraw(self, key: str) -> Any:
        """What was deposited. A damaged entry goes, so that the next run makes it again."""
        if (value := self.load(key)) is None:
            with suppress(OSError):
                os.unlink(self.path(key))
            raise CacheError(f"{self.path(key)} was removed or damaged during the run. Run astport again")
        return value

    def write(self, name: str, *parts: bytes) -> None:
        draft = self.draft()
        with self._writing():
            try:
                if "/" in name:
                    os.makedirs(os.path.dirname(self.path(name)), exist_ok=True)
                with Path(draft).open("wb") as file:
                    file.writelines(parts)
                os.replace(draft, self.path(name))
            except BaseException:
                Path(draft).unlink(missing_ok=True)
                raise
        self.has_grown = True

    def link(self, target: str) -> str:
        """Another path for a file, whatever characters its own has."""
        path = self.path(f"link-{key_of(target)}")
        with self._writing(), suppress(FileExistsError):
            os.symlink(target, path)
        return path

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise CacheError(
                f"cannot write to {self.folder}: {error.strerror}. Make room there, or set TMPDIR"
            ) from None

    def draft(self) -> str:
        """A path to write to before renaming."""
        return self.path(f"draft-{os.urandom(8).hex()}")

    def touch(self, name: str) -> bool:
        """Marks a file as used, and returns whether it is there."""
        with suppress(OSError):
            _note_use(self.path(name))
            return True
        return False

    def prune(self, limit: int = SIZE_LIMIT) -> None:
        """Drops the files that were used longest ago."""
        with suppress(OSError):
            paths = (f"{folder}/{name}" for folder, _, names in os.walk(self.folder) for name in names)
            files = [(os.lstat(path), path) for path in paths]
            excess = sum(status.st_size for status, _ in files) - limit
            for status, path in sorted(files, key=lambda file: file[0].st_atime):
                if excess <= 0 or status.st_atime > time.time() - _SPARED_SECONDS:
                    break
                os.unlink(path)
                excess -= status.st_size


def _note_use(file: str | int) -> None:
    status = os.stat(file)
    if status.st_atime < time.time() - _FRESH_SECONDS:
        # clang refuses a precompiled header whose base has a new modification time.
        with suppress(OSError):
            os.utime(file, ns=(time.time_ns(), status.st_mtime_ns))


def _checksum(key: str, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key.encode())).to_bytes(4)


@contextmanager
def open_cache(persistent: bool) -> Iterator[Cache]:
    """The user's cache, or a temporary one if that is unwanted or cannot be written."""
    folder = os.path.join(cache_home(), "astport")
    with ExitStack() as cleanup:
        if persistent:
            with suppress(OSError):
                os.makedirs(folder, mode=0o700, exist_ok=True)
        # Entries are pickles, so only a folder of the user's own is trusted.
        if not (persistent and os.access(folder, os.W_OK) and os.stat(folder).st_uid == os.getuid()):
            from tempfile import TemporaryDirectory

            folder = cleanup.enter_context(TemporaryDirectory(prefix="astport-"))
        opened = Cache(folder)
        yield opened
        # Pruning reads the whole folder, and could drop nothing that is new since the last time.
        if opened.has_grown and stamp(opened.path("pruned"))[2] / 1e9 < time.time() - _SPARED_SECONDS:
            opened.store("pruned", None)
            opened.prune()


def with_cache(persistent: bool, work: Callable[[Cache], Result]) -> Result:
    """The work's result. If the user's cache fails it, as on a full disk, it restarts in a temporary one."""
    if persistent:
        with suppress(CacheError), open_cache(persistent=True) as kept:
            return work(kept)
    with open_cache(persistent=False) as temporary:
        return work(temporary)
