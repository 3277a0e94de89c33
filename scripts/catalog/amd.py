"""The name pairs that AMD publishes, read from the tables in hipify-perl."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

HIPIFY_VERSION = "7.0"
"""The release of the hipify-perl that goes with the older ROCm's headers."""


@dataclass(frozen=True)
class AmdTables:
    hip: dict[str, str]
    """To HIP and the hip* libraries, and from cuDNN to MIOpen."""
    roc: dict[str, str]
    unsupported: set[str]

    def __or__(self, later: AmdTables) -> AmdTables:
        return AmdTables(self.hip | later.hip, self.roc | later.roc, self.unsupported | later.unsupported)


def read_tables(hipify_perl: Path) -> AmdTables:
    text = hipify_perl.read_text(encoding="utf-8")

    def pairs(routine: str) -> dict[str, str]:
        body = text.partition(f"sub {routine} {{")[2].partition("\n}")[0]
        return dict(re.findall(r'subst\("(\w+)", "(\w+)"', body))

    def names(array: str) -> list[str]:
        return re.findall(r'"(\w+)"', text.partition(f"@{array} = (")[2].partition(");")[0])

    unchanged = {name: name for name in names("SupportedDeviceFunctions")}
    hip = unchanged | pairs("experimentalSubstitutions") | pairs("simpleSubstitutions")
    hip_dnn = {name for name, twin in hip.items() if "hipdnn" in twin.lower()}
    return AmdTables(
        hip={name: twin for name, twin in hip.items() if name not in hip_dnn} | pairs("MIOpenSubstitutions"),
        roc=pairs("rocSubstitutions"),
        unsupported={
            *hip_dnn,
            *names("HipOnlyUnsupportedFunctions"),
            *names("MIOpenOnlyUnsupportedFunctions"),
        },
    )
