"""Overloads for the driver's and the runtime's statuses collide even if two headers hold them."""

import pytest
from support.hip import compile_hip, needs_hip

import astport


def project(folder, driver):
    (folder / "driver.h").write_text(f"#include <cuda.h>\n{driver}\n")
    (folder / "runtime.h").write_text("inline bool good(cudaError_t status) { return !status; }\n")
    main = folder / "main.cu"
    main.write_text('#include "driver.h"\n#include "runtime.h"\nbool start() { return good(cuInit(0)); }\n')
    return main


@pytest.mark.parametrize(
    ("driver", "codes"),
    [
        ("inline bool good(CUresult result) { return !result; }", ["STATUS_MERGED"]),
        ("bool good(CUresult result);", ["NAME_COLLISION"]),
        ("inline bool good(CUresult result, int = 0) { return !result; }", []),
    ],
)
def test_findings(tmp_path, driver, codes):
    plan = astport.plan(project(tmp_path, driver), out=tmp_path / "out")
    assert [finding.code for finding in plan.findings] == codes


@needs_hip
def test_the_port_compiles(tmp_path):
    main = project(tmp_path, "inline bool good(CUresult result) { return !result; }")
    astport.translate(main, out=tmp_path / "out")
    compile_hip(tmp_path / "out/main.hip", syntax_only=True)
