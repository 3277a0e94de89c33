"""Rebuild the catalog: `python -m scripts.catalog WORK`, with ROCM_PATH naming a ROCm 6.4."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from astport.target.catalog import MAPPINGS, Catalog
from astport.target.catalog.table import COLUMNS

from .amd import read_tables
from .hipblas_v2 import write_hipblas_v2
from .rows import Builder, write_table
from .support import SUPPORT_PAGE, support_page
from .units import Units

_ROC_COLUMNS = ("name", "status", "twin", "header", "twin_declaration", "advice")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.catalog", description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the downloaded headers, kept between runs")
    parser.add_argument("--rocm-path", type=Path, default=os.environ.get("ROCM_PATH", "/opt/rocm"))
    arguments = parser.parse_args()

    units = Units(arguments.work.resolve(), arguments.rocm_path.resolve())
    builder = Builder(units, read_tables(arguments.rocm_path / "bin" / "hipify-perl"))
    files = builder.files()
    for name, rows in files.items():
        write_table(MAPPINGS / name, _ROC_COLUMNS if name.startswith("roc/") else COLUMNS, rows)
    write_hipblas_v2(builder.hipblas_v2_names(files))
    SUPPORT_PAGE.write_text(support_page(Catalog.load()), encoding="utf-8")


if __name__ == "__main__":
    main()
