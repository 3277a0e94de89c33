"""One call of each host function that has a twin: its port compiles, or it was named as a blocker."""

import pytest
from support.hip import compile_hip, needs_hip

import astport
from astport.target.catalog import Catalog, Kind, Status
from astport.target.catalog.spelling import translated
from astport.target.rocm import default_version

HEADERS = """cuda.h cudaGL.h cuda_gl_interop.h cuComplex.h cublas_v2.h cublasLt.h curand.h
    curand_kernel.h curand_mtgp32_host.h
    cufftXt.h cusparse.h cusolverDn.h cusolverSp.h cusolverRf.h
    cudnn.h nccl.h nvrtc.h nvToolsExt.h cuda_profiler_api.h"""
ON_THE_HOST = ("", "__host__", "__host__ __device__")
ROC_LIBRARIES = ("cublas", "curand", "cusparse")


def calls(catalog, libraries):
    for symbol in catalog:
        is_wanted = symbol.kind is Kind.FUNCTION and symbol.status is not Status.UNSUPPORTED
        for overload in symbol.signatures if is_wanted and symbol.library in libraries else ():
            if (
                overload.qualifiers in ON_THE_HOST
                and "..." not in overload.parameters
                and translated(catalog, str(overload))
            ):
                for count in {overload.required, len(overload.parameters)}:
                    arguments = ", ".join(f"some<{each}>()" for each in overload.parameters[:count])
                    yield f"  {symbol.name}({arguments});"


@needs_hip
@pytest.mark.thorough
@pytest.mark.parametrize(
    ("libs", "libraries"),
    [
        (
            "hip",
            (
                "runtime",
                "driver",
                "nvrtc",
                "nvtx",
                "cublaslt",
                "cufft",
                "cusolver",
                "cudnn",
                "nccl",
                *ROC_LIBRARIES,
            ),
        ),
        ("roc", ROC_LIBRARIES),
    ],
)
def test_each_call_compiles_or_is_a_blocker(libs, libraries, tmp_path):
    source = tmp_path / "calls.cu"
    head = [
        *(f"#include <{header}>" for header in HEADERS.split()),
        "template <class T> T& some();",
        "void all() {",
    ]
    body = list(calls(Catalog.load(default_version(), libs), libraries))
    source.write_text("\n".join([*head, *body, "}", ""]))

    result = astport.translate(source, out=tmp_path / "port", libs=libs)
    blocked = {finding.line - len(head) - 1 for finding in result.blockers}
    assert len(blocked) < len(body) // (10 if libs == "hip" else 2)

    port = tmp_path / "port" / "calls.hip"
    before, opening, rest = port.read_text().partition("void all() {\n")
    kept = [line for number, line in enumerate(rest.splitlines()) if number not in blocked]
    port.write_text(before + opening + "\n".join(kept))
    compile_hip(
        port, "--cuda-host-only", "-w", "-fno-caret-diagnostics", "-ferror-limit=60", syntax_only=True
    )
