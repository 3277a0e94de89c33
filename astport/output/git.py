"""The two things that astport asks of git: a three-way merge, and whether a file could be brought back."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from astport.model.errors import SetupError, WriteError

_LABELS = ("edited by hand", "last translation", "new translation")
_CONFLICT_START = re.compile(rb"^<{7} " + _LABELS[0].encode(), re.MULTILINE)
_MOST_CONFLICTS = 127  # `git merge-file` exits with their number, and with more on an error
# In a hook these point to one repository, which need not be the one that holds a file.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def merge_three_ways(edited: bytes, base: bytes, new: bytes) -> bytes | None:
    """Both changes to `base`, with conflict markers where they collide. None for what git takes as binary."""
    try:
        with tempfile.TemporaryDirectory(prefix="astport-") as folder:
            for label, content in zip(_LABELS, (edited, base, new), strict=True):
                Path(folder, label).write_bytes(content)
            done = _git(folder, ["merge-file", "--stdout", *_LABELS])
    except OSError as error:
        raise WriteError(f"cannot write the temporary files of a merge: {error.strerror}") from error
    return done.stdout if 0 <= done.returncode <= _MOST_CONFLICTS else None


def conflict_lines(content: bytes) -> list[int]:
    """Where the conflicts that a merge has marked begin."""
    return [content.count(b"\n", 0, match.start()) + 1 for match in _CONFLICT_START.finditer(content)]


def unrecoverable(paths: Iterable[str]) -> list[str]:
    """The files whose present content is neither committed nor staged."""
    tree_of = cache(work_tree)
    by_tree = defaultdict(list)
    for path in paths:
        by_tree[tree_of(os.path.dirname(path))].append(path)
    lost = by_tree.pop(None, [])
    for tree, files in by_tree.items():
        lost += _not_in_index(str(tree), files)
    return sorted(lost)


def work_tree(folder: str) -> Path | None:
    """The top of the innermost git checkout that holds a folder."""
    return next((top for top in Path(folder, ".git").parents if os.path.lexists(top / ".git")), None)


def _not_in_index(tree: str, files: Sequence[str]) -> list[str]:
    rows = _git(tree, ["ls-files", "--stage", "-z"]).stdout.split(b"\0")[:-1]
    staged = {
        (os.path.join(tree, os.fsdecode(name)), facts.split()[1])
        for facts, name in (row.split(b"\t", 1) for row in rows)
    }
    names = b"".join(os.fsencode(file) + b"\n" for file in files)
    safe = set()
    # Git may hold a file as it is, or with its line ends converted.
    for conversion in ([], ["--no-filters"]):
        hashes = _git(tree, ["hash-object", *conversion, "--stdin-paths"], names).stdout.split()
        safe |= {file for file, _ in staged.intersection(zip(files, hashes, strict=False))}
    return [file for file in files if file not in safe]


def _git(folder: str, arguments: Sequence[str], stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    try:
        return subprocess.run(command, cwd=folder, env=environment, input=stdin, capture_output=True)
    except FileNotFoundError:
        raise SetupError(
            "astport needs git to keep hand edits and to translate in place. Install git"
        ) from None
