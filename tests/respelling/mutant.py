"""Makes a corpus case's mutant: the same program, spelled otherwise.

ASTPORT_RESPELLING_SEED chooses other mutants. To print one, from the repository's root:
    PYTHONPATH=tests python -m respelling.mutant tests/corpus/warp/width.cu
"""

import os
import re
import shutil
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from respelling.deduction import deduce
from respelling.hiding import hide
from respelling.lexer import WORD
from respelling.names import Names
from respelling.program import Program
from respelling.renaming import rename

SEED = os.environ.get("ASTPORT_RESPELLING_SEED", "0")


@dataclass(frozen=True)
class Mutant:
    case: Path
    text: str
    renames: dict  # each old name's new one
    deduced: int  # how many locals became `auto`
    aliases: list  # one for each added line, in their order

    def origin(self, line):
        """Returns the case's line for one of the mutant's, or the alias if the line was added."""
        added = [alias.above + index for index, alias in enumerate(self.aliases)]
        if line in added:
            return self.aliases[added.index(line)]
        return line - sum(each < line for each in added)

    def write(self, folder):
        """Writes the mutant and the case's headers to a new folder, and returns the mutant's path."""
        shutil.copytree(self.case.parent, folder, ignore=shutil.ignore_patterns("*.cu", "*.hip"))
        path = folder / self.case.name
        path.write_bytes(self.text.encode("latin-1"))
        return path


def name_of(case):
    return f"{case.parent.name}/{case.stem}"


@cache
def mutant_of(case):
    """Returns the case's mutant, which depends on the seed and on no other case."""
    random = Random(f"{SEED} {name_of(case)}")
    original = Program(case.read_bytes().decode("latin-1"))
    outside = _outside_names(case, original.text)
    names = Names(random, original.words() | outside)
    # Only the last step adds lines.
    text, renames = rename(original, names, outside)
    text, deduced = deduce(Program(text), random)
    text, aliases = hide(Program(text), names, random)
    return Mutant(case, text, renames, deduced, aliases)


def _outside_names(case, text):
    """Returns the names in the case's own headers, which stay as they are, and those that -D defines."""
    names = set(re.findall(r'"-D(\w+)', text))
    for include in re.findall(r'#\s*include\s*"(.+?)"', text):
        if (header := case.parent / include).is_file():
            header_text = header.read_text("latin-1")
            names |= set(WORD.findall(header_text)) | _outside_names(header, header_text)
    return names


if __name__ == "__main__":
    sys.stdout.buffer.write(mutant_of(Path(sys.argv[1]).resolve()).text.encode("latin-1"))
