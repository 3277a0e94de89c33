"""Writes docs/support.md from the catalog. By itself: `python -m scripts.catalog.support`."""

from __future__ import annotations

from collections import Counter, defaultdict
from pathlib import Path

from astport.target.catalog import KNOWN_RELEASES, Catalog, Kind, Status, Symbol

SUPPORT_PAGE = Path(__file__).parents[2] / "docs" / "support.md"
_TITLES = {
    "runtime": "Runtime API",
    "driver": "Driver API",
    "device": "Device functions",
    "math": "Math",
    "half": "half and bfloat16",
    "fp8": "fp8, fp6 and fp4",
    "complex": "Complex numbers",
    "groups": "Cooperative groups",
    "wmma": "WMMA",
    "libcudacxx": "libcu++",
    "cub": "CUB",
    "thrust": "Thrust",
    "nvrtc": "NVRTC",
    "nvtx": "NVTX",
    "profiler": "Profiler API",
    "cublas": "cuBLAS",
    "cublaslt": "cuBLASLt",
    "curand": "cuRAND",
    "cufft": "cuFFT",
    "cusparse": "cuSPARSE",
    "cusolver": "cuSOLVER",
    "cudnn": "cuDNN",
    "nccl": "NCCL",
    "other": "Other libraries",
}
_COLUMNS = ("Renamed", "Unchanged", "Compat header", "No equivalent", f"Lacking only in {KNOWN_RELEASES[0]}")
_INTRODUCTION = f"""\
# What has an equivalent

This page is generated from the [catalog](mappings.md), for ROCm {KNOWN_RELEASES[-1]}. It counts functions,
types, enumerators, macros, fields and namespaces, however rarely they are used. For one name, run
`astport explain NAME`; for your own code, run `astport audit`.

Each equivalent is declared in ROCm's headers or in a compat header. None was run on an AMD GPU.
"""


def support_page(catalog: Catalog) -> str:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    headers_by_advice = defaultdict(list)
    for symbol in catalog:
        if symbol.kind is not Kind.HEADER:
            counts[symbol.library][_column(symbol)] += 1
            counts[symbol.library][_COLUMNS[-1]] += bool(symbol.since)
        elif symbol.status is Status.UNSUPPORTED and symbol.advice:
            headers_by_advice[symbol.advice].append(f"`{symbol.name}`")
    counts["all"] = sum(counts.values(), Counter())

    lines = [_INTRODUCTION, _line("Library", *_COLUMNS), _line("---", *["---:"] * len(_COLUMNS))]
    for library, title in (_TITLES | {"all": "**All**"}).items():
        lines.append(_line(title, *(f"{counts[library][column]:,}" for column in _COLUMNS)))
    lines += ["", "## Headers with no equivalent", "", _line("Headers", "What to do"), _line("---", "---")]
    lines += [_line(_some(headers), advice) for advice, headers in headers_by_advice.items()]
    return "\n".join([*lines, ""])


def _column(symbol: Symbol) -> str:
    if symbol.status is Status.UNSUPPORTED or symbol.feature == "stub":
        return "No equivalent"
    return {Status.RENAMED: "Renamed", Status.SAME: "Unchanged", Status.COMPAT: "Compat header"}[
        symbol.status
    ]


def _some(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 5 else f"{', '.join(names[:4])} and {len(names) - 4} more"


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def write_support_page() -> None:
    SUPPORT_PAGE.write_text(support_page(Catalog.load()), encoding="utf-8")


if __name__ == "__main__":
    write_support_page()
