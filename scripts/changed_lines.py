"""Counts the lines of a project's own files that each layout changes. Nothing is written.

python -m scripts.changed_lines DATABASE...
"""

from __future__ import annotations

import argparse
from difflib import SequenceMatcher
from pathlib import Path

import astport


def changed_lines(before: bytes, after: bytes) -> int:
    """The lines removed or added, whichever are more, summed over the hunks."""
    hunks = SequenceMatcher(None, before.splitlines(), after.splitlines(), autojunk=False).get_opcodes()
    return sum(max(end - start, to - at) for kind, start, end, at, to in hunks if kind != "equal")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("databases", type=Path, nargs="+")
    databases = parser.parse_args().databases
    for layout in ("mirror", "portable"):
        files = astport.plan(databases, layout=layout).files
        counts = [changed_lines(each.original, each.ported) for each in files if each.ported != each.original]
        print(f"{layout}: {sum(counts)} lines in {len(counts)} of {len(files)} files")


if __name__ == "__main__":
    main()
