"""Read a written port's commands, and judge the port by them."""

import json
from pathlib import Path

from support.hip import compile_hip, simulate

_WITH_A_PATH = ("-I", "-include")


def entries_of(out: Path) -> list[dict]:
    [database] = filter(Path.exists, (out / "compile_commands.json", out / ".astport/compile_commands.json"))
    return json.loads(database.read_text())


def flags_of(entry: dict) -> list[str]:
    """A command's flags with absolute paths, less those that name its files, its language and its GPU."""
    flags, words = [], iter(entry["arguments"])
    for word in words:
        if flag := next((each for each in _WITH_A_PATH if word.startswith(each)), None):
            flags += [flag, str(Path(entry["directory"], word.removeprefix(flag) or next(words)))]
        elif word.startswith(("-D", "-std", "-f", "-Xarch_")):
            flags.append(word)
    return flags


def source_of(entry: dict) -> Path:
    return Path(entry["directory"], entry["file"])


def check_unit(entry: dict, arches, compile_for="gfx942") -> None:
    """Asserts that a program prints PASS on the simulator, if it can. Any other unit must compile."""
    if b'"PASS"' in source_of(entry).read_bytes():
        for arch in arches:
            assert "PASS" in simulate(source_of(entry), *flags_of(entry), arch=arch).split()
    else:
        compile_hip(source_of(entry), *flags_of(entry), arch=compile_for, syntax_only=True)
